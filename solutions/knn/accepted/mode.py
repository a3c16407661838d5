"""Uses torch's own distances, and its mode, which is the smallest of equally common values."""

import torch
from torch import Tensor


def knn_predict(X_train: Tensor, y_train: Tensor, X: Tensor, k: int) -> Tensor:
    distances = torch.cdist(X, X_train)
    _, indices = torch.topk(distances, k, dim=1, largest=False)
    neighbours = y_train[indices]
    return torch.mode(neighbours, dim=1).values
