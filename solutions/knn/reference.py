"""A vote among each query's nearest training points."""

import torch.nn.functional as F
from torch import Tensor


def knn_predict(X_train: Tensor, y_train: Tensor, X: Tensor, k: int) -> Tensor:
    differences = X[:, None] - X_train
    distances = differences.square().sum(2).sqrt()
    nearest = distances.topk(k, largest=False).indices
    labels = y_train[nearest]
    votes = F.one_hot(labels).sum(1)
    return votes.argmax(1)  # The first of equal counts is that of the smallest label.
