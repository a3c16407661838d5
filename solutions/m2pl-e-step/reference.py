"""The E-step of IEML1: the expected number of people, and of right answers, at each grid point."""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]  # (J, G)
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)  # (N, G)
    log_prior = -0.5 * (grid.T * torch.linalg.solve(Sigma, grid.T)).sum(dim=0)  # (G,)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
