"""Causal attention in which each query sees only the latest `window_size` keys."""

import math

import torch
from torch import Tensor


def sliding_window_attention(Q: Tensor, K: Tensor, V: Tensor, window_size: int) -> Tensor:
    positions = torch.arange(Q.shape[-2])
    distance = positions[:, None] - positions[None, :]
    seen = (distance >= 0) & (distance < window_size)
    scores = Q @ K.transpose(-2, -1) / math.sqrt(Q.shape[-1])
    weights = scores.masked_fill(~seen, -math.inf).softmax(-1)
    return weights @ V
