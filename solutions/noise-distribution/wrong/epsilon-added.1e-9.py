"""The results add up to less than 1, most of all when the counts are tiny, as when a small constant
is added to a divisor. Within the constraints, can that divisor ever be zero?
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts.pow(alpha)
    return weights / (weights.sum() + 1e-9)
