"""The gradient has the wrong sign: it is that of the log-likelihood. A rate above its count
should make the loss rise with the score.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (y - rates)}
