"""Marks what is hidden, and takes the opposite."""

import torch
from torch import Tensor


def attention_mask(lengths: Tensor, max_len: int) -> Tensor:
    future = torch.ones(max_len, max_len, dtype=torch.bool).triu(1)
    padding = torch.arange(max_len) >= lengths.view(-1, 1)
    return ~(future[None] | padding[:, None])
