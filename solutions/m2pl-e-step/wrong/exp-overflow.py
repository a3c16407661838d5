"""A score of large size made an exponential overflow, although its log-probability is finite.
Think about what softplus is close to when its argument is large.
"""

import torch
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ z - torch.log(1 + z.exp()).sum(dim=0)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
