"""Weights the log-probability of each class by the label."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return -(y @ F.logsigmoid(z) + (1 - y) @ F.logsigmoid(-z)) / len(y)
