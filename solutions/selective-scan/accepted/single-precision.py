"""Works in float32, one sequence at a time, and converts the result back."""

import torch
from torch import Tensor


def selective_scan(x: Tensor, delta: Tensor, A: Tensor, B: Tensor, C: Tensor) -> Tensor:
    dtype = x.dtype
    x, delta, A, B, C = (each.float() for each in (x, delta, A, B, C))
    outputs = []
    for b in range(len(x)):
        h = torch.zeros_like(A)
        for t in range(x.shape[1]):
            h = torch.exp(delta[b, t, :, None] * A) * h + torch.outer(
                delta[b, t] * x[b, t], B[b, t]
            )
            outputs.append(h @ C[b, t])
    return torch.stack(outputs).reshape(x.shape).to(dtype)
