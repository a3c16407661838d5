"""Reads each sentence's running sum at its last real position."""

import torch
from torch import Tensor


def masked_mean(x: Tensor, lengths: Tensor) -> Tensor:
    running = x.cumsum(1)
    return running[torch.arange(len(x)), lengths - 1] / lengths.unsqueeze(-1)
