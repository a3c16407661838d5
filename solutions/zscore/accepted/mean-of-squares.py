"""Finds the variance as the mean of the squares, less the square of the mean."""

import torch
from torch import Tensor


def zscore(x: Tensor, eps: float = 1e-5) -> Tensor:
    n = x.shape[0]
    mean = x.sum(0) / n
    var = (x**2).sum(0) / n - mean**2
    return (x - mean) * torch.rsqrt(var + eps)
