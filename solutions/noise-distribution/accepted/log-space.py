"""A softmax of log weights. `xlogy` takes 0 × log 0 as 0."""

import torch
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return torch.softmax(torch.xlogy(alpha, counts), dim=0)
