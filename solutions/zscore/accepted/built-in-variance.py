"""Uses torch's variance, and keeps the reduced axis."""

import torch
from torch import Tensor


def zscore(x: Tensor, eps: float = 1e-5) -> Tensor:
    mean = x.mean(dim=0, keepdim=True)
    var = x.var(dim=0, unbiased=False, keepdim=True)
    return (x - mean) / torch.sqrt(var + eps)
