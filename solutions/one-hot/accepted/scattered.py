"""Scatters ones into a tensor of zeros."""

import torch
from torch import Tensor


def one_hot(ids: Tensor, n_classes: int) -> Tensor:
    out = torch.zeros(*ids.shape, n_classes, dtype=torch.long)
    return out.scatter_(-1, ids[..., None], 1)
