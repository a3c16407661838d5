"""A word with a count of zero did not get 1. It is rarer than any threshold. Follow such a word
through each step of your code.
"""

import math

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    total = counts.sum().item()
    keep = [min(1.0, math.sqrt(t / (c / total))) for c in counts.tolist()]
    return torch.tensor(keep, dtype=torch.float64)
