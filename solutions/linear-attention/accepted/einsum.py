"""Index notation, with a reciprocal for the normaliser."""

import torch
from torch import Tensor


def linear_attention(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    q = Q.clamp(min=0) + Q.clamp(max=0).exp()
    k = K.clamp(min=0) + K.clamp(max=0).exp()
    kv = torch.cumsum(torch.einsum("...td,...te->...tde", k, V), dim=-3)
    total = torch.einsum("...td,...td->...t", q, torch.cumsum(k, dim=-2))
    return torch.einsum("...td,...tde,...t->...te", q, kv, 1 / total)
