"""Keeps the scales as a column, patches the zeros, and clamps before the cast."""

import torch
from torch import Tensor


def quantize_int8(w: Tensor) -> tuple[Tensor, Tensor]:
    absmax = w.abs().max(dim=1, keepdim=True).values
    scale = absmax / 127.0
    scale[scale == 0] = 1.0
    rounded = torch.round(w / scale)
    q = torch.clamp(rounded, -128, 127).to(torch.int8)
    return q, scale.squeeze(1)
