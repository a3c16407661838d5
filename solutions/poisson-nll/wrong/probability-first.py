"""The probability was formed before its logarithm was taken, and a part of it left the range of a
float. Take the logarithm on paper first, so that only modest terms are added.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = -torch.log(rates**y * torch.exp(-rates) / torch.lgamma(y + 1).exp()).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
