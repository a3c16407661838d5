"""Treats the bias as the weight of a column of ones, and inverts. Its constants are float32."""

import torch
from torch import Tensor


def ridge_regression(X: Tensor, y: Tensor, lam: float) -> tuple[Tensor, Tensor]:
    n, d = X.shape
    design = torch.cat([X, torch.ones(n, 1)], dim=1)
    identity = torch.eye(d + 1)
    identity[-1, -1] = 0
    matrix = design.T @ design + lam * identity
    theta = torch.linalg.inv(matrix) @ design.T @ y
    return theta[:-1], theta[-1]
