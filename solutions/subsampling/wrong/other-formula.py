"""Frequent words are kept a little too often, as by the variant in the original C program, which
has a second term. This problem uses the formula in the statement.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return (torch.sqrt(t / f) + t / f).clamp(max=1)
