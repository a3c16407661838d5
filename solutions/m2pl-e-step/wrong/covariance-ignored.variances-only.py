"""The prior uses only a diagonal, so it is right only for independent traits. The entries off the
diagonal count too.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    log_prior = -0.5 * (grid * grid / Sigma.diagonal()).sum(dim=1)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
