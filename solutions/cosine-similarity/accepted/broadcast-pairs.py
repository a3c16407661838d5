"""Broadcasts to every pair of rows, and guards the divisor with an epsilon."""

import torch
from torch import Tensor


def cosine_matrix(a: Tensor, b: Tensor) -> Tensor:
    dots = (a.unsqueeze(1) * b.unsqueeze(0)).sum(-1)
    lengths = torch.outer((a * a).sum(1), (b * b).sum(1)).sqrt()
    return dots / (lengths + 1e-8)
