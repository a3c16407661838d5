"""A very low score made a probability round to exactly 0, and its logarithm followed. The true
loss is finite. Think about working from the scores themselves.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    p = torch.softmax(z, dim=1)
    loss = -torch.log(p[torch.arange(len(X)), labels]).sum()
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
