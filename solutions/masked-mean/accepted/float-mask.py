"""Counts the ones of a float32 mask, and guards the count."""

import torch
from torch import Tensor


def masked_mean(x: Tensor, lengths: Tensor) -> Tensor:
    mask = torch.arange(x.size(1)).unsqueeze(0) < lengths.unsqueeze(1)
    weights = mask.unsqueeze(-1).float()
    counts = weights.sum(1).clamp(min=1e-9)
    return (x * weights).sum(1) / counts
