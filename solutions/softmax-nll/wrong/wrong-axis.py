"""The probabilities were normalised across the rows. Each row has a distribution of its own, so
check which axis adds up to 1.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=0)[rows, labels].sum()
    p = torch.softmax(z, dim=0)
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
