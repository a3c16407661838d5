"""Scores of large size made the exponentials overflow, or all vanish, although the loss is
finite. Think about what you can do to a row's scores without changing its probabilities.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    p = z.exp() / z.exp().sum(dim=1, keepdim=True)
    loss = -torch.log(p[torch.arange(len(X)), labels]).sum()
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
