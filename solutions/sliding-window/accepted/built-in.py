"""Makes an additive mask, and leaves the attention to torch."""

import torch
import torch.nn.functional as F
from torch import Tensor


def sliding_window_attention(Q: Tensor, K: Tensor, V: Tensor, window_size: int) -> Tensor:
    T = Q.shape[-2]
    i, j = torch.arange(T).unsqueeze(1), torch.arange(T).unsqueeze(0)
    outside = (j > i) | (j <= i - window_size)
    bias = Q.new_zeros(T, T).masked_fill(outside, float("-inf"))
    return F.scaled_dot_product_attention(Q, K, V, attn_mask=bias)
