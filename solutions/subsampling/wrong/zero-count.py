"""A word with a count of zero did not get 1. It is rarer than any threshold. Follow such a word
through each step of your code.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.where(f > 0, torch.sqrt(t / f).clamp(max=1), 0)
