"""Turns the padding into zeros, sums, and divides by the lengths."""

import torch
from torch import Tensor


def masked_mean(x: Tensor, lengths: Tensor) -> Tensor:
    positions = torch.arange(x.shape[1])
    mask = positions < lengths[:, None]
    kept = x * mask[:, :, None]
    totals = kept.sum(dim=1)
    return totals / lengths[:, None]
