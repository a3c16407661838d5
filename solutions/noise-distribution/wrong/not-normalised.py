"""These are the words' weights, and they do not add up to 1. One more step turns weights into
probabilities.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return counts.pow(alpha)
