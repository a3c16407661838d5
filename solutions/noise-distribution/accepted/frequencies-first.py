"""Starts from the frequencies, in place: their common factor cancels."""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    counts.div_(counts.sum()).pow_(alpha)
    return counts.div_(counts.sum())
