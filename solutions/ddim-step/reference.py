"""A deterministic DDIM step: estimate the clean sample, and noise it again to a lower level."""

import torch
from torch import Tensor


def ddim_step(x: Tensor, eps: Tensor, alpha_bar: Tensor, alpha_bar_prev: Tensor) -> Tensor:
    x0 = (x - torch.sqrt(1 - alpha_bar) * eps) / torch.sqrt(alpha_bar)
    direction = torch.sqrt(1 - alpha_bar_prev) * eps
    return torch.sqrt(alpha_bar_prev) * x0 + direction
