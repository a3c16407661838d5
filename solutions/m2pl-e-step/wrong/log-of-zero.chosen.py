"""On a score of large size a probability rounded to exactly 0 or 1, and a logarithm of zero
followed. Think about working from the scores themselves.
"""

import torch
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    p = torch.sigmoid(A @ grid.T + b[:, None])
    log_likelihood = torch.where(Y[:, :, None] == 1, p, 1 - p).log().sum(dim=1)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
