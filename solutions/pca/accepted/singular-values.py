"""Decomposes the centred data itself, and never forms the covariance."""

import torch
from torch import Tensor


def pca(X: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    U, S, Vh = torch.linalg.svd(X - X.mean(dim=0, keepdim=True), full_matrices=False)
    return Vh[:k], S[:k] ** 2 / (X.shape[0] - 1), U[:, :k] * S[:k]
