"""Sorts the rows by id, and takes differences of their running sum."""

import torch
from torch import Tensor


def segment_sum(x: Tensor, ids: Tensor, n_segments: int) -> Tensor:
    running = torch.cat([torch.zeros_like(x[:1]), x[ids.argsort()].cumsum(0)])
    counts = torch.bincount(ids, minlength=n_segments)
    ends = counts.cumsum(0)
    return running[ends] - running[ends - counts]
