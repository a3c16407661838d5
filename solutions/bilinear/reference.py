"""Bilinear resizing, with each pixel's value at its centre: first the rows, then the columns."""

import torch
from torch import Tensor


def neighbours(n: int, m: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return the two of n old pixels around each of m new ones, and the share of the second."""
    i = torch.arange(m, dtype=torch.float64)
    position = (i + 0.5) * n / m - 0.5
    inside = position.clamp(0, n - 1)
    low = inside.floor().long()
    high = (low + 1).clamp(max=n - 1)
    fraction = inside - low
    return low, high, fraction


def resize_bilinear(x: Tensor, height: int, width: int) -> Tensor:
    H, W = x.shape[2:]
    top, bottom, down = neighbours(H, height)
    left, right, across = neighbours(W, width)
    down = down[:, None]
    rows = (1 - down) * x[:, :, top] + down * x[:, :, bottom]
    return (1 - across) * rows[..., left] + across * rows[..., right]
