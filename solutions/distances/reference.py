"""Multiplies out the square, so that a matrix product does the work."""

from torch import Tensor


def squared_distances(a: Tensor, b: Tensor) -> Tensor:
    a_squares = a.square().sum(dim=1)
    b_squares = b.square().sum(dim=1)
    dots = a @ b.T
    return a_squares[:, None] - 2 * dots + b_squares
