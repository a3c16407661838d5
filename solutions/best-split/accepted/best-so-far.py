"""Keeps the best split so far. Its shares are float32, as a division of counts makes them."""

import torch
from torch import Tensor


def gini(labels: Tensor) -> Tensor:
    _, counts = torch.unique(labels, return_counts=True)
    p = counts / counts.sum()
    impurity: Tensor = 1 - (p**2).sum()
    return impurity


def best_split(X: Tensor, y: Tensor) -> tuple[int, Tensor, Tensor]:
    n, d = X.shape
    best = (-1, X.new_zeros(()), X.new_tensor(float("inf")))
    for j in range(d):
        values = torch.unique(X[:, j])
        for i in range(len(values) - 1):
            threshold = (values[i] + values[i + 1]) / 2
            mask = X[:, j] <= threshold
            n_left = int(mask.sum())
            score = n_left / n * gini(y[mask]) + (n - n_left) / n * gini(y[~mask])
            if score < best[2]:
                best = (j, threshold, score)
    return best
