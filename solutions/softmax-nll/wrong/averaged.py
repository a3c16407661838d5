"""The loss and its gradient were divided by N. Look at how the formulas combine the rows, and at
what torch's losses do by default.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].mean()
    p = torch.softmax(z, dim=1)
    grad = (p - F.one_hot(labels, len(W))).T @ X / len(X)
    return {"loss": loss, "grad": grad}
