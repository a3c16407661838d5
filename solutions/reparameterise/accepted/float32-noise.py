"""Draws in float32, and takes the root of a variance with a guard that does no harm."""

import torch
from torch import Tensor


def reparameterise(mu: Tensor, logvar: Tensor) -> Tensor:
    variance = logvar.exp()
    return torch.randn(mu.shape) * torch.sqrt(variance + 1e-8) + mu
