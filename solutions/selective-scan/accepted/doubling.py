"""A parallel scan: each round joins spans of tokens into spans that are twice as long."""

import torch
from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    a = (delta.unsqueeze(-1) * A).exp()
    h = (delta * x).unsqueeze(-1) @ B.unsqueeze(-2)
    span = 1
    while span < x.size(1):
        h = torch.cat([h[:, :span], a[:, span:] * h[:, :-span] + h[:, span:]], dim=1)
        a = torch.cat([a[:, :span], a[:, span:] * a[:, :-span]], dim=1)
        span *= 2
    return (h @ C.unsqueeze(-1)).squeeze(-1)
