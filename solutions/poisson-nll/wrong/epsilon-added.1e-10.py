"""An epsilon was added to the rate before its logarithm was taken, which shifts the loss and caps
it for a very low score. You already have that logarithm exactly.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * torch.log(rates + 1e-10) + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
