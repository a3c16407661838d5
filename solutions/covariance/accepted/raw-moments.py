"""Multiplies the columns as they are, and corrects for the means afterwards."""

import torch
from torch import Tensor


def covariance(x: Tensor) -> Tensor:
    n = len(x)
    mean = x.sum(0) / n
    return (x.T @ x - n * torch.outer(mean, mean)) / (n - 1)
