"""The cross-entropy of softmax regression, summed over the rows, and its gradient."""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    log_p = z - torch.logsumexp(z, dim=1, keepdim=True)
    y = F.one_hot(labels, len(W))
    return {"loss": -(y * log_p).sum(), "grad": (log_p.exp() - y).T @ X}
