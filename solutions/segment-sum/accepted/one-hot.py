"""Broadcasts a one-hot encoding of the ids against the rows."""

import torch.nn.functional as F
from torch import Tensor


def segment_sum(x: Tensor, ids: Tensor, n_segments: int) -> Tensor:
    encoded = F.one_hot(ids, n_segments).to(x.dtype)
    return (encoded[:, :, None] * x[:, None, :]).sum(0)
