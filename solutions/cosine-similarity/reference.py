"""Every dot product, divided by the lengths of its two vectors."""

from torch import Tensor


def cosine_matrix(a: Tensor, b: Tensor) -> Tensor:
    dots = a @ b.T
    a_lengths = a.square().sum(dim=1).sqrt()
    b_lengths = b.square().sum(dim=1).sqrt()
    return dots / (a_lengths[:, None] * b_lengths)
