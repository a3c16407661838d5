"""The square root is missing, or covers only part of the ratio. A word 100 times as frequent as the
threshold should keep one token in ten.
"""

from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    f = counts / counts.sum()
    return (t / f.sqrt()).clamp(max=1)
