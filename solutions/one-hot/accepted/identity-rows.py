"""Looks up each id's row in a float32 identity matrix."""

import torch
from torch import Tensor


def one_hot(ids: Tensor, n_classes: int) -> Tensor:
    table = torch.eye(n_classes)
    return table[ids].to(torch.int64)
