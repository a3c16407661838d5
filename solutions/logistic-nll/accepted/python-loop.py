"""Goes row by row in Python floats, flipping the score's sign by the label."""

import math

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    total = 0.0
    for row, label in zip(X.tolist(), y.tolist(), strict=True):
        z = b + sum(x * weight for x, weight in zip(row, w.tolist(), strict=True))
        against = -z if label else z
        total += max(against, 0) + math.log1p(math.exp(-abs(against)))
    return torch.tensor(total / len(y), dtype=torch.float64)
