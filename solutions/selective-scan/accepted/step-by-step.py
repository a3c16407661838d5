"""Discretises inside the loop, starts from float32 zeros, and fills in the output."""

import torch
from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    batch, T, D = x.shape
    h = torch.zeros(batch, D, A.shape[1])
    y = torch.zeros_like(x)
    for t in range(T):
        dt = delta[:, t].unsqueeze(-1)
        A_bar = torch.exp(dt * A)
        B_bar = dt * B[:, t].unsqueeze(1)
        u = B_bar * x[:, t].unsqueeze(-1)
        h = A_bar * h + u
        y[:, t] = torch.bmm(h, C[:, t].unsqueeze(-1)).squeeze(-1)
    return y
