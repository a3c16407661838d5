"""Gets the denominator from an extra value of 1, and sums with a float32 triangular matrix."""

import torch
from torch import Tensor, nn


def linear_attention(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    elu = nn.ELU()
    values = nn.functional.pad(V, (0, 1), value=1.0)
    terms = (elu(K) + 1).unsqueeze(-1) * values.unsqueeze(-2)
    earlier = torch.ones(Q.size(-2), Q.size(-2)).tril()
    states = (earlier @ terms.flatten(-2)).reshape(terms.shape)
    both: Tensor = ((elu(Q) + 1).unsqueeze(-2) @ states).squeeze(-2)
    return both[..., :-1] / both[..., -1:]
