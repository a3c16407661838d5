"""The distribution that negatives are drawn from."""

from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = counts.pow(alpha)  # 0 to the power 0 is 1, as the problem wants
    return weights / weights.sum()
