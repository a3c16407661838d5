"""These are the plain frequencies: alpha has no effect on them. It should flatten the distribution,
which a factor common to all the words cannot do.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts * alpha
    return weights / weights.sum()
