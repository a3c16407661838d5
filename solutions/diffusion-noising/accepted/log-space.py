"""Adds logarithms in place of multiplying, and flattens each sample."""

import torch
from torch import Tensor


def q_sample(x0: Tensor, t: Tensor, noise: Tensor, betas: Tensor) -> Tensor:
    log_left = torch.log1p(-betas).cumsum(0)[t]
    left = log_left.exp()
    signal_weight, noise_weight = left.sqrt(), (-log_left.expm1()).sqrt()
    signal = signal_weight[:, None] * x0.reshape(len(t), -1)
    added = noise_weight[:, None] * noise.reshape(len(t), -1)
    return (signal + added).view_as(x0)
