"""Writes a term for each class, and selects with float32 targets."""

import torch
from torch import Tensor


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2.0) -> Tensor:
    y = targets.float()
    p = 1 / (1 + torch.exp(-logits))
    if_one = -alpha * (1 - p) ** gamma * torch.log(p)
    if_zero = -(1 - alpha) * p**gamma * torch.log(1 - p)
    return (y * if_one + (1 - y) * if_zero).sum() / y.numel()
