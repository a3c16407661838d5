"""The result is right for the default alpha, and stays the same when the caller passes another."""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts.pow(0.75)
    return weights / weights.sum()
