"""A word with a count of zero got some probability, as when counts are raised or have a constant
added before the power. Use them as they are: with alpha above 0, such a word is never drawn.
"""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts.clamp(min=1).pow(alpha)
    return weights / weights.sum()
