"""Words rarer than the threshold got values above 1. A probability cannot be that high: what should
happen to such a word?
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.where(f > 0, torch.sqrt(t / f), 1)
