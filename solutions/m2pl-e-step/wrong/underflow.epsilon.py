"""A person whose answers are unlikely at every grid point was lost from the counts. The
likelihood is tiny, and an epsilon in the division swamps it. Only its ratios between grid points
matter.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    joint = torch.exp(log_likelihood + log_prior)
    posterior = joint / (joint.sum(dim=1, keepdim=True) + 1e-12)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
