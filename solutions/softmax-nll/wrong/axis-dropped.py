"""A value for each row was broadcast along the classes. Reducing an (N, C) matrix gives (N,),
which lines up with the last axis: an error in most cases, and wrong numbers when N equals C.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    rows = torch.arange(len(X))
    log_p = z - torch.logsumexp(z, dim=1)
    loss = -log_p[rows, labels].sum()
    p = log_p.exp()
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
