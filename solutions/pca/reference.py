"""The leading eigenvectors of the covariance matrix."""

import torch
from torch import Tensor


def pca(X: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    centred = X - X.mean(0)
    covariance = centred.T @ centred / (len(X) - 1)
    values, vectors = torch.linalg.eigh(covariance)
    order = values.argsort(descending=True)[:k]
    components = vectors.T[order]
    variances = values[order]
    scores = centred @ components.T
    return components, variances, scores
