"""Asks torch for the normal distribution, and writes the tanh gate as a sigmoid."""

import torch
from torch import Tensor


def gelu(x: Tensor, approximate: bool = False) -> Tensor:
    if approximate:
        return x * torch.sigmoid(2 * 0.7978845608 * x * (1 + 0.044715 * x * x))
    cdf: Tensor = torch.special.ndtr(x)
    return x * cdf
