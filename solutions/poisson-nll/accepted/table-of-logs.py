"""Works on flat vectors, looks log y! up in a running sum, and totals each term apart."""

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    z, counts = X @ theta[:, 0], y[:, 0]
    log_factorials = torch.arange(1001, dtype=torch.float64).clamp(min=1).log().cumsum(0)
    loss = z.exp().sum() - counts @ z + log_factorials[counts.long()].sum()
    return {"loss": loss, "grad": (z.exp() @ X - counts @ X)[:, None]}
