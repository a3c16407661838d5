"""Every score was paired with every count. A column (N, 1) and a vector (N,) broadcast to (N, N)
without an error. Print the shape of each term before you add them up.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta.flatten()
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
