"""Marks the padding, and fills it with zeros."""

import torch
from torch import Tensor


def masked_mean(x: Tensor, lengths: Tensor) -> Tensor:
    padding = torch.arange(x.shape[1]).view(1, -1, 1) >= lengths.view(-1, 1, 1)
    return x.masked_fill(padding, 0).sum(1) / (lengths.view(-1, 1).double() + 1e-8)
