"""Lloyd's algorithm, in which an empty cluster keeps its centroid."""

import torch
import torch.nn.functional as F
from torch import Tensor


def assign(X: Tensor, centroids: Tensor) -> Tensor:
    squared = (X[:, None] - centroids).square().sum(2)
    return squared.argmin(1)


def k_means(X: Tensor, centroids: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    for _ in range(steps):
        labels = assign(X, centroids)
        members = F.one_hot(labels, len(centroids)).to(X.dtype)
        counts = members.sum(0)[:, None]
        means = members.T @ X / counts.clamp(min=1)
        centroids = torch.where(counts > 0, means, centroids)
    return centroids, assign(X, centroids)
