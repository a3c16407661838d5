"""Ridge regression on centred data, which keeps the bias out of the penalty."""

import torch
from torch import Tensor


def ridge_regression(X: Tensor, y: Tensor, lam: float) -> tuple[Tensor, Tensor]:
    x_mean = X.mean(0)
    y_mean = y.mean()
    X_c = X - x_mean
    y_c = y - y_mean
    gram = X_c.T @ X_c
    penalty = lam * torch.eye(X.shape[1], dtype=X.dtype)
    w = torch.linalg.solve(gram + penalty, X_c.T @ y_c)
    b = y_mean - x_mean @ w
    return w, b
