"""Fills a float32 table, and takes the logarithm of a textbook softmax."""

import torch
from torch import Tensor


def smoothed_cross_entropy(logits: Tensor, targets: Tensor, smoothing: float = 0.1) -> Tensor:
    n, c = logits.shape
    weights = torch.exp(logits)
    probs = weights / weights.sum(dim=1, keepdim=True)
    soft = torch.full((n, c), smoothing / c)
    soft[torch.arange(n), targets] = 1 - smoothing + smoothing / c
    return -torch.sum(soft * torch.log(probs)) / n
