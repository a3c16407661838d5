"""Writes the penalty as extra rows of an ordinary least-squares problem, with the bias first."""

import torch
from torch import Tensor


def ridge_regression(X: Tensor, y: Tensor, lam: float) -> tuple[Tensor, Tensor]:
    n, d = X.shape
    design = torch.cat([X.new_ones(n, 1), X], 1)
    extra = lam**0.5 * torch.eye(d + 1, dtype=X.dtype)[1:]
    targets = torch.cat([y, y.new_zeros(d)])
    theta = torch.linalg.lstsq(torch.cat([design, extra]), targets[:, None]).solution[:, 0]
    return theta[1:], theta[0]
