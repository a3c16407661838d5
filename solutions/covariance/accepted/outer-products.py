"""Adds up the outer product of each centred row with itself."""

from torch import Tensor


def covariance(x: Tensor) -> Tensor:
    centred = x - x.mean(0, keepdim=True)
    outer = centred.unsqueeze(2) * centred.unsqueeze(1)
    return outer.sum(0) / (len(x) - 1)
