"""The loss and its gradient were divided by N. Look at how the formulas combine the rows: more
data should give a larger loss and a steeper gradient.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y + 1)).mean()
    return {"loss": loss, "grad": X.T @ (rates - y) / len(y)}
