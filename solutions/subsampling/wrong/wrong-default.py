"""The result is right whenever `t` is passed, and not when it is left out. Compare your default
with the statement's.
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-3) -> Tensor:
    f = counts / counts.sum()
    return torch.sqrt(t / f).clamp(max=1)
