"""Uses torch's covariance and the solver for any square matrix, and fixes the signs."""

import torch
from torch import Tensor


def pca(X: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    values, vectors = torch.linalg.eig(torch.cov(X.T))
    variances, indices = values.real.topk(k)
    W = vectors.real[:, indices]
    W = W * W.gather(0, W.abs().argmax(0, keepdim=True)).sign()
    return W.T, variances, (X - X.mean(0)) @ W
