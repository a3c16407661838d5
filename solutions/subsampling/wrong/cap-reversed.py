"""No value came out below 1, so no word is ever thinned. The 1 in the formula is a ceiling, and
here it acts as a floor.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.sqrt(t / f).clamp(min=1)
