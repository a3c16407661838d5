"""Keeps the summed axes, and raises rounding errors to 0."""

import torch
from torch import Tensor


def squared_distances(a: Tensor, b: Tensor) -> Tensor:
    a2 = (a**2).sum(dim=1, keepdim=True)
    b2 = (b**2).sum(dim=1, keepdim=True).T
    cross = 2 * a @ b.T
    return torch.clamp(a2 + b2 - cross, min=0)
