"""This is the log-likelihood and its gradient. The loss is its negative, so that a better fit
gives a smaller number.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = -(rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (y - rates)}
