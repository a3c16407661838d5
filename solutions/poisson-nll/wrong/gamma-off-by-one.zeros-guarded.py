"""The factorial is off by one: the loss has log (y - 1)! in it. Check which factorial the gamma
function gives at a whole number.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.lgamma(y.clamp(min=1))).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
