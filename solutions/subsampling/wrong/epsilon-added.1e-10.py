"""The values are slightly too low, most of all for words with a tiny frequency, as when a small
constant is added before dividing. Beside such a frequency the constant is not small. Can a zero
count do without it?
"""

import torch
from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return torch.sqrt(t / (f + 1e-10)).clamp(max=1)
