"""The results are in the right proportions, but do not add up to 1. Look at what you divide by: a
power changes the total too.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return counts.pow(alpha) / counts.sum()
