"""Halves x first, and keeps its constants in float32 tensors."""

import torch
from torch import Tensor


def gelu(x: Tensor, approximate: bool = False) -> Tensor:
    if not approximate:
        return 0.5 * x * (1.0 + torch.erf(x / torch.sqrt(torch.tensor(2.0))))
    scale = torch.sqrt(torch.tensor(2.0 / torch.pi))
    return 0.5 * x * (1.0 + torch.tanh(scale * (x + 0.044715 * torch.pow(x, 3))))
