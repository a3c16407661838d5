"""Finds the means with a float32 vector of weights, and the products with an einsum."""

import torch
from torch import Tensor


def covariance(x: Tensor) -> Tensor:
    n = x.size(0)
    centred = x - (torch.ones(n) / n) @ x
    return torch.einsum("ij,ik->jk", centred, centred / (n - 1))
