"""The gradient is a flat vector. It should be a column, with the same shape as theta."""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": (X * (rates - y)).sum(dim=0)}
