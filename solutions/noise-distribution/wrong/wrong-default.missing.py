"""The result is right whenever `alpha` is passed, and not when it is left out. Compare your default
with the statement's.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float) -> Tensor:
    weights = counts.pow(alpha)
    return weights / weights.sum()
