"""One word at a time, in Python floats."""

import math

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    total = math.fsum(counts.tolist())
    keep = [1.0 if c / total <= t else math.sqrt(t * total / c) for c in counts.tolist()]
    return torch.tensor(keep, dtype=torch.float64)
