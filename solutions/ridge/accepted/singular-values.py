"""Shrinks the fit along each singular direction of the centred features."""

import torch
from torch import Tensor


def ridge_regression(X: Tensor, y: Tensor, lam: float) -> tuple[Tensor, Tensor]:
    U, S, Vh = torch.linalg.svd(X - X.mean(0), full_matrices=False)
    w = Vh.T @ (S / (S**2 + lam) * (U.T @ (y - y.mean())))
    return w, y.mean() - (X.mean(0) * w).sum()
