"""Splits each error into the part up to delta and the excess, and never chooses a piece."""

import torch
from torch import Tensor


def huber_loss(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    size = torch.abs(target - pred)
    within = torch.minimum(size, torch.tensor(delta))
    excess = (size - delta).clamp(min=0)
    return torch.mean(0.5 * within.square() + delta * excess)
