"""Multiplies by a float32 table of which rows belong to which segment."""

import torch
from torch import Tensor


def segment_sum(x: Tensor, ids: Tensor, n_segments: int) -> Tensor:
    members = torch.arange(n_segments)[:, None] == ids
    return members.float() @ x
