"""Counts with two loops over lists."""

import torch
from torch import Tensor


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    positives, negatives = scores[labels == 1].tolist(), scores[labels == 0].tolist()
    total = 0.0
    for p in positives:
        for n in negatives:
            if p > n:
                total += 1
            elif p == n:
                total += 0.5
    return torch.tensor(total / (len(positives) * len(negatives)), dtype=torch.float64)
