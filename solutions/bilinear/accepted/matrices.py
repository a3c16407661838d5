"""A float32 matrix of tent-shaped weights for each axis."""

import torch
from torch import Tensor


def tents(old: int, new: int) -> Tensor:
    positions = ((torch.arange(new) + 0.5) * old / new - 0.5).clamp(0, old - 1)
    return (1 - (positions[:, None] - torch.arange(old)).abs()).relu()


def resize_bilinear(x: Tensor, height: int, width: int) -> Tensor:
    wide = x @ tents(x.shape[3], width).T
    return tents(x.shape[2], height) @ wide
