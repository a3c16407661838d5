"""Words with a count of zero are missing from the result. Entry i belongs to word i, so every word
needs its place.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts[counts > 0].pow(alpha)
    return weights / weights.sum()
