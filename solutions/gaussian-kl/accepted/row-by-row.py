"""Uses the formula for a multivariate normal, with a trace and a log-determinant."""

import torch
from torch import Tensor


def gaussian_kl(mu: Tensor, logvar: Tensor) -> Tensor:
    std = torch.exp(0.5 * logvar)
    rows = []
    for mean, spread in zip(mu, std, strict=True):
        trace, log_determinant = spread @ spread, 2 * spread.log().sum()
        rows.append((trace + mean @ mean - len(mean) - log_determinant) / 2)
    return torch.stack(rows).mean()
