"""Adds each row to its segment's total."""

import torch
from torch import Tensor


def segment_sum(x: Tensor, ids: Tensor, n_segments: int) -> Tensor:
    totals = torch.zeros(n_segments, x.shape[1], dtype=x.dtype)
    totals.index_add_(0, ids, x)
    return totals
