"""Start from ones, and fill in only the frequent words."""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    keep = torch.ones_like(f)
    keep[f > t] = (f[f > t] / t).rsqrt()
    return keep
