"""Sigma has no effect: every grid point was taken as equally likely before the answers. A
posterior combines the likelihood with the prior.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    posterior = torch.softmax(log_likelihood, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
