"""The loss has log(y + 1) where it needs the logarithm of y factorial. Try a count of 1 by hand:
that term should be 0.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.log(y + 1)).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
