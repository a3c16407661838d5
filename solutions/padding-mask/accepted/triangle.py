"""Cuts the causal mask from a square of ones."""

import torch
from torch import Tensor


def attention_mask(lengths: Tensor, max_len: int) -> Tensor:
    causal = torch.tril(torch.ones(max_len, max_len)).bool().unsqueeze(0)
    real = (torch.arange(max_len).unsqueeze(0) < lengths.unsqueeze(1)).unsqueeze(1)
    return causal & real
