"""Expands the squared distance in float32, and counts the votes with a matrix product."""

import torch
import torch.nn.functional as F
from torch import Tensor


def knn_predict(X_train: Tensor, y_train: Tensor, X: Tensor, k: int) -> Tensor:
    queries, points = X.float(), X_train.float()
    squared = (queries**2).sum(1, keepdim=True) + (points**2).sum(1) - 2 * queries @ points.T
    distances = squared.sqrt()
    is_near = distances <= distances.kthvalue(k, dim=1, keepdim=True).values
    votes = is_near.float() @ F.one_hot(y_train, int(y_train.max()) + 1).float()
    return torch.argmax(votes, dim=1)
