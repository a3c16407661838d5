"""The negative log-likelihood of Poisson regression, and its gradient."""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()  # Γ(y + 1) = y!
    return {"loss": loss, "grad": X.T @ (rates - y)}
