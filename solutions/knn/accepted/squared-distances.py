"""Never takes the root, and counts votes only for the labels that occur."""

from torch import Tensor


def knn_predict(X_train: Tensor, y_train: Tensor, X: Tensor, k: int) -> Tensor:
    squared = ((X.unsqueeze(1) - X_train.unsqueeze(0)) ** 2).sum(-1)
    neighbours = y_train[squared.argsort(dim=1)[:, :k]]
    classes: Tensor = y_train.unique()
    votes = (neighbours.unsqueeze(-1) == classes).sum(1)
    return classes[votes.argmax(-1)]
