"""A large count broke the loss. Its factorial is too big for the type that holds it, although the
factorial's logarithm is a modest number.
"""

import math

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    factorials = torch.tensor([[math.factorial(int(count))] for count in y])
    loss = (rates - y * z + factorials.double().log()).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
