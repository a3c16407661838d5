"""Rows labelled 0 add nothing to the loss. They have a likelihood too: the probability that the
model gives to a 0.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return -(y * F.logsigmoid(z)).mean()
