"""Gets the covariance from sums of the uncentred data, with a float32 factor and a small ridge."""

import torch
from torch import Tensor


def pca(X: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    n, d = X.shape
    mean = X.mean(0)
    covariance = (X.T @ X - n * torch.outer(mean, mean)) * torch.tensor(1 / (n - 1))
    vectors = torch.linalg.eigh(covariance + 1e-8 * torch.eye(d)).eigenvectors
    W = vectors.flip(1)[:, :k]
    scores = X @ W - mean @ W
    return W.T, scores.var(0), scores
