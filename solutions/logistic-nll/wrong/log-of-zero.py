"""On a score of large size the probability rounded to exactly 0 or 1, and a logarithm of zero
followed. The true loss is finite. Think about working from the scores themselves.
"""

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    p = torch.sigmoid(X @ w + b)
    return -(y * torch.log(p) + (1 - y) * torch.log(1 - p)).mean()
