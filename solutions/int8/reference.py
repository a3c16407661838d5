"""Symmetric int8 quantisation, with one scale for each row."""

import torch
from torch import Tensor


def quantize_int8(w: Tensor) -> tuple[Tensor, Tensor]:
    largest = w.abs().amax(dim=1)
    scale = torch.where(largest > 0, largest / 127, 1.0)
    steps = w / scale[:, None]
    q = steps.round().to(torch.int8)
    return q, scale
