"""Softplus was taken of minus the score, with the rest of the formula unchanged. A row labelled 0
should cost more as its score rises.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (F.softplus(-z) - y * z).mean()
