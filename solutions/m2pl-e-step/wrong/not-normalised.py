"""Likelihood times prior was used as the posterior, but it is only proportional to it. Each
person has a total weight of 1, so f should add up to N.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    posterior = torch.exp(log_likelihood + log_prior)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
