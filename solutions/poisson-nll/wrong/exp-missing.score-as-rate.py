"""The score itself was used as the rate. A score may be negative, and a rate may not: look at how
the statement links them.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    rates = X @ theta
    z = torch.log(rates)
    loss = (rates - y * z + torch.lgamma(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
