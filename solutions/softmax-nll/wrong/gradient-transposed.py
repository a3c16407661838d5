"""The gradient is transposed. It should have the shape of W, with one row for each class."""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = X.T @ (p - F.one_hot(labels, len(W)))
    return {"loss": loss, "grad": grad}
