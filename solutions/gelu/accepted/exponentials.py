"""Builds tanh from exponentials, and uses the complementary error function."""

import math

import torch
from torch import Tensor


def tanh(z: Tensor) -> Tensor:
    return (z.exp() - (-z).exp()) / (z.exp() + (-z).exp())


def gelu(x: Tensor, approximate: bool = False) -> Tensor:
    if approximate:
        cubic = x + 0.044715 * x * x * x
        doubled_gate = 1 + tanh(cubic * (2 / math.pi) ** 0.5)
    else:
        doubled_gate = torch.erfc(-x * 0.5**0.5)
    return x * doubled_gate / 2
