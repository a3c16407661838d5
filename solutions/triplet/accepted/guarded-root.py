"""Guards the square root with an epsilon that does no harm, and keeps the reduced axis."""

import torch
from torch import Tensor


def distance(a: Tensor, b: Tensor) -> Tensor:
    return torch.sqrt(torch.sum((a - b) ** 2, dim=1, keepdim=True) + 1e-8)


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float = 1.0) -> Tensor:
    raw = margin + distance(anchor, positive) - distance(anchor, negative)
    return torch.mean(torch.maximum(raw, torch.tensor(0.0)))
