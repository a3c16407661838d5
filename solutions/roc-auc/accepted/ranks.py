"""Sums the ranks of the positives, where equal scores share the mean of their ranks."""

import torch
from torch import Tensor


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    _, inverse, counts = torch.unique(scores, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum(0) - (counts - 1) / 2).double()[inverse]
    n_pos = int(labels.sum())
    n_neg = len(labels) - n_pos
    rank_sum = ranks[labels == 1].sum()
    area: Tensor = (rank_sum - n_pos * (n_pos + 1) / 2) / (n_pos * n_neg + 1e-8)
    return area
