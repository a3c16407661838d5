"""The probability of keeping each word's tokens."""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    # A zero count gives t / 0 = inf, which the ceiling turns into 1.
    return torch.sqrt(t / f).clamp(max=1)
