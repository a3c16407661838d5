"""One token at a time, from states that start as float32 zeros."""

import torch
from torch import Tensor


def linear_attention(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    Q, K = (torch.where(x > 0, x + 1, torch.exp(x)) for x in (Q, K))
    *batch, T, D = Q.shape
    S, z = torch.zeros(*batch, D, V.shape[-1]), torch.zeros(*batch, D)
    outputs = []
    for t in range(T):
        q, k, v = Q[..., t, :], K[..., t, :], V[..., t, :]
        S = S + k.unsqueeze(-1) @ v.unsqueeze(-2)
        z = z + k
        numerator = (q.unsqueeze(-2) @ S).squeeze(-2)
        outputs.append(numerator / (q * z).sum(-1, keepdim=True))
    return torch.stack(outputs, dim=-2)
