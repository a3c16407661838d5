"""The dot products of the centred columns, divided by N - 1."""

from torch import Tensor


def covariance(x: Tensor) -> Tensor:
    n = x.shape[0]
    mean = x.mean(dim=0)
    centred = x - mean
    products = centred.T @ centred
    return products / (n - 1)
