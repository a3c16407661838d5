"""Traces the curve, with one point for each distinct score, and adds up the trapezia."""

import torch
from torch import Tensor


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    ordered, order = scores.sort(descending=True, stable=True)
    hits = labels[order].double()
    is_last = torch.cat([ordered[1:] != ordered[:-1], torch.tensor([True])])
    tpr = hits.cumsum(0)[is_last] / hits.sum()
    fpr = (1 - hits).cumsum(0)[is_last] / (1 - hits).sum()
    origin = torch.zeros(1)
    return torch.trapezoid(torch.cat([origin, tpr]), torch.cat([origin, fpr]))
