"""The loss has the logarithm of each count where it needs the logarithm of the count's factorial.
They agree at 1 and 2, so try a count of 3 by hand.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    loss = (rates - y * z + torch.log(y + 1e-10)).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
