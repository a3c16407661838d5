"""A normal sample, as a differentiable function of noise that has no parameters."""

import torch
from torch import Tensor


def reparameterise(mu: Tensor, logvar: Tensor) -> Tensor:
    std = torch.exp(logvar / 2)
    noise = torch.randn_like(mu)
    return mu + std * noise
