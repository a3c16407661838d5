"""A very unlikely answer counts the same at every grid point, as it does when probabilities are
clamped or given an epsilon. However small they are, their ratios decide the posterior.
"""

import torch
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    p = torch.sigmoid(A @ grid.T + b[:, None])
    log_likelihood = Y @ torch.log(p + 1e-12) + (1 - Y) @ torch.log(1 - p + 1e-12)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
