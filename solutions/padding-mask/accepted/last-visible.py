"""Finds the last position that each row may see."""

import torch
from torch import Tensor


def attention_mask(lengths: Tensor, max_len: int) -> Tensor:
    i = torch.arange(max_len).view(1, -1, 1)
    j = torch.arange(max_len).view(1, 1, -1)
    return j <= torch.minimum(i, lengths.view(-1, 1, 1) - 1)
