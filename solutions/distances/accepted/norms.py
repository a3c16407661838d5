"""Squares the rows' lengths, and finds the dot products with an einsum."""

import torch
from torch import Tensor


def squared_distances(a: Tensor, b: Tensor) -> Tensor:
    squares: Tensor = a.norm(dim=1).unsqueeze(1) ** 2 + b.norm(dim=1).unsqueeze(0) ** 2
    return squares - 2 * torch.einsum("nd,md->nm", a, b)
