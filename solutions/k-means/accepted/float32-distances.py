"""Expands the squared distances in float32, and leaves the means to a scatter."""

from torch import Tensor


def nearest(points: Tensor, centres: Tensor) -> Tensor:
    squared = (points**2).sum(1)[:, None] - 2 * points @ centres.T + (centres**2).sum(1)
    return squared.min(dim=1).indices


def k_means(X: Tensor, centroids: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    labels = nearest(X.float(), centroids.float())
    for _ in range(steps):
        index = labels[:, None].expand_as(X)
        centroids = centroids.scatter_reduce(0, index, X, "mean", include_self=False)
        labels = nearest(X.float(), centroids.float())
    return centroids, labels
