"""Makes the columns into rows, and squares torch's standard deviation."""

import torch
from torch import Tensor


def zscore(x: Tensor, eps: float = 1e-5) -> Tensor:
    std, mean = torch.std_mean(x.T, dim=1, correction=0)
    scale = (std**2 + eps) ** 0.5
    return ((x.T - mean[:, None]) / scale[:, None]).T
