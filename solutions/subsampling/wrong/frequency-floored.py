"""With a tiny threshold, the rarest words are kept too seldom, as when frequencies are raised to a
fixed minimum before dividing. A real frequency, and the threshold too, can lie below that minimum.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = (counts / counts.sum()).clamp(min=1e-8)
    return torch.sqrt(t / f).clamp(max=1)
