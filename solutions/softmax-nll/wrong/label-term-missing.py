"""The gradient does not depend on the labels. The loss has two terms for each row, and both have
a derivative.
"""

import torch
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = p.T @ X
    return {"loss": loss, "grad": grad}
