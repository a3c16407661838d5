"""Makes a mask for each rule, and combines the two by broadcasting."""

import torch
from torch import Tensor


def attention_mask(lengths: Tensor, max_len: int) -> Tensor:
    positions = torch.arange(max_len)
    causal = positions <= positions[:, None]
    real = positions < lengths[:, None]
    return causal & real[:, None, :]
