"""Flattens the ids, sets one entry in each row, and restores the shape."""

import torch
from torch import Tensor


def one_hot(ids: Tensor, n_classes: int) -> Tensor:
    flat = ids.reshape(-1)
    out = torch.zeros(len(flat), n_classes, dtype=torch.long)
    rows = torch.arange(len(flat))
    out[rows, flat] = 1
    return out.reshape(*ids.shape, n_classes)
