"""The more frequent a word is, the more of it is kept. Subsampling should do the opposite: look at
which way up your ratio is.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.sqrt(f / t).clamp(max=1)
