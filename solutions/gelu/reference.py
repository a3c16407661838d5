"""GELU: each entry times a gate, which is the normal distribution function or close to it."""

import math

import torch
from torch import Tensor


def gelu(x: Tensor, approximate: bool = False) -> Tensor:
    if approximate:
        u = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
        gate = (1 + torch.tanh(u)) / 2
    else:
        gate = (1 + torch.erf(x / math.sqrt(2))) / 2
    return x * gate
