"""The gradient compares each count with the raw score, as least squares would. Here the model's
prediction is the rate.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (z - y)}
