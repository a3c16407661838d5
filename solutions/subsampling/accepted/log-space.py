"""The same formula in logarithms."""

import math

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    log_f = counts.log() - counts.sum().log()
    return torch.exp(0.5 * (math.log(t) - log_f).clamp(max=0))
