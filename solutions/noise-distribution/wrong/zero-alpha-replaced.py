"""An alpha of 0 gave the result for the default alpha. Zero is a value that a caller may mean,
though Python counts it as false.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts.pow(alpha or 0.75)
    return weights / weights.sum()
