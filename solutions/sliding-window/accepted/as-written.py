"""The statement's quotient, with unshifted exponentials and a float32 band of ones."""

import torch
from torch import Tensor


def sliding_window_attention(Q: Tensor, K: Tensor, V: Tensor, window_size: int) -> Tensor:
    T, D = Q.shape[-2:]
    band = torch.ones(T, T).tril().triu(1 - window_size)
    terms = torch.exp(torch.einsum("...id,...jd->...ij", Q, K) / D**0.5) * band
    return terms @ V / terms.sum(-1, keepdim=True)
