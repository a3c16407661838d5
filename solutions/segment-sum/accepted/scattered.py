"""Repeats each id across its row, and scatters."""

from torch import Tensor


def segment_sum(x: Tensor, ids: Tensor, n_segments: int) -> Tensor:
    index = ids.unsqueeze(1).expand_as(x)
    return x.new_zeros(n_segments, x.size(1)).scatter_add(0, index, x)
