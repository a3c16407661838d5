"""Overwrites the counts, with a floor on the frequency in place of a ceiling on the result."""

from torch import Tensor


def subsample_keep_probs(counts: Tensor, t: float = 1e-5) -> Tensor:
    return counts.div_(counts.sum()).clamp_(min=t).reciprocal_().mul_(t).sqrt_()
