"""Hides two triangles with a large negative number, and scales in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor


def sliding_window_attention(Q: Tensor, K: Tensor, V: Tensor, window_size: int) -> Tensor:
    T, D = Q.shape[-2:]
    products = torch.matmul(Q, K.transpose(-2, -1))
    scores = products / torch.sqrt(torch.tensor(D, dtype=torch.float32))
    future = torch.triu(torch.ones(T, T), diagonal=1)
    too_old = torch.tril(torch.ones(T, T), diagonal=-window_size)
    hidden = (future + too_old).bool()
    scores = scores.masked_fill(hidden, -1e9)
    return torch.matmul(F.softmax(scores, dim=-1), V)
