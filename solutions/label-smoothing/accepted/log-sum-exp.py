"""Subtracts a weighted mean of the logits from their log-sum-exp."""

import torch
from torch import Tensor


def smoothed_cross_entropy(logits: Tensor, targets: Tensor, smoothing: float = 0.1) -> Tensor:
    shifted = logits - logits.max(dim=1, keepdim=True).values
    normaliser = shifted.exp().sum(dim=1).log()
    right = shifted[torch.arange(len(targets)), targets]
    return (normaliser - (1 - smoothing) * right - smoothing * shifted.mean(dim=1)).mean()
