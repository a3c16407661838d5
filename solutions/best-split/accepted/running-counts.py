"""Sorts every feature once, and scores all the splits from running counts of the classes."""

import torch
import torch.nn.functional as F
from torch import Tensor


def best_split(X: Tensor, y: Tensor) -> tuple[int, Tensor, Tensor]:
    values, order = X.sort(dim=0, stable=True)
    counts = F.one_hot(y[order]).double().cumsum(0)
    left = counts[:-1]
    right = counts[-1] - left
    purity = left.square().sum(2) / left.sum(2) + right.square().sum(2) / (right.sum(2) + 1e-8)
    impurities = (1 - purity / len(y)).masked_fill(values[:-1] == values[1:], torch.inf)
    row, feature = divmod(int(impurities.argmin()), X.shape[1])
    return feature, values[row : row + 2, feature].mean(), impurities[row, feature]
