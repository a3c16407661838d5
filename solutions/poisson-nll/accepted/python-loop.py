"""Goes row by row, taking the logarithm of Python's exact factorial."""

import math

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    loss, grad = 0.0, torch.zeros_like(theta)
    for x, count in zip(X, y.flatten().tolist(), strict=True):
        z = float(x @ theta)
        loss += math.exp(z) - count * z + math.log(math.factorial(int(count)))
        grad[:, 0] += (math.exp(z) - count) * x
    return {"loss": X.new_tensor(loss), "grad": grad}
