"""The gradient was divided by N. It should be the gradient of the loss that you return, which is
a sum.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = (p - F.one_hot(labels, len(W))).T @ X / len(X)
    return {"loss": loss, "grad": grad}
