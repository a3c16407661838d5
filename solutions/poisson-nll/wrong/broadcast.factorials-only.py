"""The loss is N times too large. A column (N, 1) and a vector (N,) broadcast to (N, N) without an
error. Print the shape of each term before you add them up.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1).flatten()).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
