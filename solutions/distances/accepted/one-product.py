"""Adds two columns to each matrix, so that a single product holds all three terms."""

import torch
from torch import Tensor


def squared_distances(a: Tensor, b: Tensor) -> Tensor:
    left = torch.cat([-2 * a, (a * a).sum(1, keepdim=True), torch.ones(len(a), 1)], dim=1)
    right = torch.cat([b, torch.ones(len(b), 1), (b * b).sum(1, keepdim=True)], dim=1)
    return left @ right.T
