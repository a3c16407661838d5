"""The forward process of a diffusion model, in one jump for each sample."""

import torch
from torch import Tensor


def q_sample(x0: Tensor, t: Tensor, noise: Tensor, betas: Tensor) -> Tensor:
    alphas = 1 - betas
    alpha_bars = torch.cumprod(alphas, 0)
    shape = [-1] + [1] * (x0.ndim - 1)
    alpha_bar = alpha_bars[t].reshape(shape)
    return alpha_bar.sqrt() * x0 + (1 - alpha_bar).sqrt() * noise
