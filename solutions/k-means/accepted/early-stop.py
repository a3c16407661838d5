"""Adds the points up by index, guards the division, and stops once nothing moves."""

import torch
from torch import Tensor


def k_means(X: Tensor, centroids: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    labels = torch.norm(X.unsqueeze(1) - centroids.unsqueeze(0), dim=2).argmin(1)
    for _ in range(steps):
        sums = torch.zeros_like(centroids).index_add_(0, labels, X)
        counts = torch.bincount(labels, minlength=len(centroids))
        moved = sums / (counts[:, None] + 1e-8)
        moved[counts == 0] = centroids[counts == 0]
        if torch.allclose(moved, centroids):
            break
        centroids = moved
        labels = torch.norm(X.unsqueeze(1) - centroids.unsqueeze(0), dim=2).argmin(1)
    return centroids, labels
