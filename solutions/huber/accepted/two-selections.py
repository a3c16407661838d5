"""Selects the small errors and the large ones, and adds up each kind on its own."""

from torch import Tensor


def huber_loss(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    sizes = (pred - target).abs().flatten()
    is_large = sizes > delta
    small, large = sizes[~is_large], sizes[is_large]
    total = (small**2).sum() / 2 + (delta * (large - delta / 2)).sum()
    return total / len(sizes)
