"""Slices out each query's window, and so needs no mask."""

import torch
from torch import Tensor


def sliding_window_attention(Q: Tensor, K: Tensor, V: Tensor, window_size: int) -> Tensor:
    rows = []
    for i in range(Q.size(-2)):
        start = max(0, i - window_size + 1)
        keys, values = K[..., start : i + 1, :], V[..., start : i + 1, :]
        scores = Q[..., i : i + 1, :] @ keys.mT * Q.size(-1) ** -0.5
        rows.append(torch.softmax(scores, -1) @ values)
    return torch.cat(rows, dim=-2)
