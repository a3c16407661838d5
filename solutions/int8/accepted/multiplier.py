"""Multiplies by the number of steps in one unit, and inverts that for the scale."""

import torch
from torch import Tensor


def quantize_int8(w: Tensor) -> tuple[Tensor, Tensor]:
    top = torch.maximum(w.amax(-1), -w.amin(-1))
    per_unit = 127 / top.masked_fill(top == 0, 127)
    return w.mul_(per_unit.unsqueeze(-1)).round_().char(), per_unit.reciprocal()
