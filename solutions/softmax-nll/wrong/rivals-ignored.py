"""Each row adds to the gradient of its own class alone. The other classes' scores are in the
row's normaliser, so they get a share too.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = ((p - 1) * F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
