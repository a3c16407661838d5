"""The gradient has the wrong sign: it is that of the log-likelihood. Raising the score of a row's
own label should lower the loss.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    loss = -torch.log_softmax(z, dim=1)[rows, labels].sum()
    p = torch.softmax(z, dim=1)
    grad = (F.one_hot(labels, len(W)) - p).T @ X
    return {"loss": loss, "grad": grad}
