"""These are the chances that a token is thrown away: frequent words get the high values. The
function returns the chance that a token stays.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.where(f > 0, 1 - torch.sqrt(t / f).clamp(max=1), 1)
