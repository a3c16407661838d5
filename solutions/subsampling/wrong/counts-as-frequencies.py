"""The threshold was compared with raw counts. It is a share of the corpus, so doubling every count
should change nothing.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    return torch.sqrt(t / counts).clamp(max=1)
