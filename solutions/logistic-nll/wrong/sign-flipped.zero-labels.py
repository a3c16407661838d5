"""Rows labelled 0 lower the loss where they should raise it. Check that the minus sign reaches
both terms of the log-likelihood.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (-y * F.logsigmoid(z) + (1 - y) * F.logsigmoid(-z)).mean()
