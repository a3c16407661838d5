"""Compares every id with every class, by broadcasting."""

import torch
from torch import Tensor


def one_hot(ids: Tensor, n_classes: int) -> Tensor:
    classes = torch.arange(n_classes)
    matches = ids.unsqueeze(-1) == classes
    return matches.long()
