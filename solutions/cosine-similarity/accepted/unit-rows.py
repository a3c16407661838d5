"""Scales every row to length 1 first."""

from torch import Tensor


def cosine_matrix(a: Tensor, b: Tensor) -> Tensor:
    a_norm = a.norm(dim=1, keepdim=True)
    b_norm = b.norm(dim=1, keepdim=True)
    a_unit: Tensor = a / a_norm
    b_unit: Tensor = b / b_norm
    return a_unit @ b_unit.T
