"""The code breaks when the last class is no row's label. The number of classes seems to be taken
from the labels, which need not mention them all.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = (p - F.one_hot(labels)).T @ X
    return {"loss": loss, "grad": grad}
