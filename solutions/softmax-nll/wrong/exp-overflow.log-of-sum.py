"""Scores of large size made the exponentials overflow, or all vanish, although the loss is
finite. Think about what you can do to a row's scores without changing its probabilities.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = (z.exp().sum(dim=1).log() - z[rows, labels]).sum()
    p = z.exp() / z.exp().sum(dim=1, keepdim=True)
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
