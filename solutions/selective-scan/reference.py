"""Mamba's recurrence, one token at a time."""

import torch
from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    step = delta[..., None]
    decay = torch.exp(step * A)
    inflow = step * B[:, :, None, :] * x[..., None]
    h = torch.zeros_like(inflow[:, 0])
    outputs = []
    for t in range(x.shape[1]):
        h = decay[:, t] * h + inflow[:, t]
        outputs.append((C[:, t, None, :] * h).sum(-1))
    return torch.stack(outputs, dim=1)
