"""Keeps zero out of the division, with a floor too low to touch any word that is thinned."""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = (counts / counts.sum()).clamp(min=1e-12)
    return torch.minimum(torch.ones_like(f), torch.sqrt(t / f))
