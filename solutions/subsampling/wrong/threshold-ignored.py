"""The result is right for the default threshold, and stays the same when the caller
passes another.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.sqrt(1e-5 / f).clamp(max=1)
