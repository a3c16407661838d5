"""The counts were divided by something other than the number of tokens in the corpus. The
frequencies of all the words should add up to 1.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.max()
    return torch.sqrt(t / f).clamp(max=1)
