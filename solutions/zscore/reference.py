"""Centres each column, and divides it by its spread."""

from torch import Tensor


def zscore(x: Tensor, eps: float = 1e-5) -> Tensor:
    mean = x.mean(dim=0)
    centred = x - mean
    variance = centred.square().mean(dim=0)
    spread = (variance + eps).sqrt()
    return centred / spread
