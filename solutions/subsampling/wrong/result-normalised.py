"""The results were scaled to add up to 1. They are not one distribution over the words: each is a
separate chance, for that word's tokens.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    keep = torch.sqrt(t / f).clamp(max=1)
    return keep / keep.sum()
