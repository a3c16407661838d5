"""Follows the statement, with an explicit inverse and a float32 identity."""

import torch
from torch import Tensor


def ridge_regression(X: Tensor, y: Tensor, lam: float) -> tuple[Tensor, Tensor]:
    means = X.mean(dim=0, keepdim=True)
    centred = X - means
    matrix = centred.T @ centred + lam * torch.eye(X.shape[1])
    right_side = centred.T @ (y - y.mean())
    w = torch.inverse(matrix) @ right_side
    return w, (y - X @ w).mean()
