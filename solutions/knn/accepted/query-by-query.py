"""Sorts the training points for one query at a time."""

import torch
from torch import Tensor


def knn_predict(X_train: Tensor, y_train: Tensor, X: Tensor, k: int) -> Tensor:
    predictions = []
    for query in X:
        distances = torch.sqrt(((X_train - query) ** 2).sum(dim=1) + 1e-8)
        order = torch.argsort(distances)
        counts = torch.bincount(y_train[order[:k]])
        predictions.append(int(counts.argmax()))
    return torch.tensor(predictions)
