"""Causal linear attention, from running sums over the keys and values."""

import torch.nn.functional as F
from torch import Tensor


def phi(x: Tensor) -> Tensor:
    return F.elu(x) + 1


def linear_attention(Q: Tensor, K: Tensor, V: Tensor) -> Tensor:
    queries, keys = phi(Q), phi(K)
    terms = keys[..., :, None] * V[..., None, :]
    S = terms.cumsum(-3)
    z = keys.cumsum(-2)
    numerator = (queries[..., None] * S).sum(-2)
    denominator = (queries * z).sum(-1, keepdim=True)
    return numerator / denominator
