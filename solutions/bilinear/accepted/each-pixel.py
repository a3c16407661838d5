"""One new pixel at a time, clamping the indices in place of the positions."""

import math

from torch import Tensor


def resize_bilinear(x: Tensor, height: int, width: int) -> Tensor:
    N, C, H, W = x.shape
    out = x.new_zeros(N, C, height, width)
    for i in range(height):
        for j in range(width):
            row, column = (i + 0.5) * H / height - 0.5, (j + 0.5) * W / width - 0.5
            r, c = math.floor(row), math.floor(column)
            dr, dc = row - r, column - c
            r0, r1, c0, c1 = max(r, 0), min(r + 1, H - 1), max(c, 0), min(c + 1, W - 1)
            out[:, :, i, j] = (
                (1 - dr) * (1 - dc) * x[:, :, r0, c0]
                + (1 - dr) * dc * x[:, :, r0, c1]
                + dr * (1 - dc) * x[:, :, r1, c0]
                + dr * dc * x[:, :, r1, c1]
            )
    return out
