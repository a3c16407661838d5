"""Moves one centroid at a time, in a copy."""

import torch
from torch import Tensor


def k_means(X: Tensor, centroids: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    centres = centroids.clone()
    for _ in range(steps):
        distances = torch.cdist(X, centres)
        labels = distances.argmin(dim=1)
        for j in range(len(centres)):
            mask = labels == j
            if mask.any():
                centres[j] = X[mask].mean(dim=0)
    return centres, torch.cdist(X, centres).argmin(dim=1)
