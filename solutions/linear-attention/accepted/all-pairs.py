"""Makes the whole matrix of weights, and masks it with a float32 triangle."""

import torch
import torch.nn.functional as F
from torch import Tensor


def linear_attention(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    T = Q.shape[-2]
    scores = (F.elu(Q) + 1) @ (F.elu(K) + 1).transpose(-2, -1)
    masked = scores * torch.tril(torch.ones(T, T))
    weights = masked / masked.sum(dim=-1, keepdim=True)
    return weights @ V
