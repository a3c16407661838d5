"""A large count broke the loss. Its factorial is too big for the type that holds it, although the
factorial's logarithm is a modest number.
"""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z = X @ theta
    rates = torch.exp(z)
    factorials = torch.arange(1001, dtype=torch.float64).clamp(min=1).cumprod(0)
    loss = (rates - y * z + factorials[y.long()].log()).sum()
    return {"loss": loss, "grad": X.T @ (rates - y)}
