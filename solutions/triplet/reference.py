"""The triplet loss: how far each negative falls short of being a margin beyond its positive."""

from torch import Tensor


def triplet_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: float = 1.0) -> Tensor:
    to_positive = (anchor - positive).square().sum(1).sqrt()
    to_negative = (anchor - negative).square().sum(1).sqrt()
    shortfalls = to_positive - to_negative + margin
    costs = shortfalls.clamp(min=0)
    return costs.mean()
