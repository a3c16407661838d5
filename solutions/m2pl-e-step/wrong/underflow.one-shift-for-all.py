"""A person whose answers are far less likely than another's came out as NaN. One shift for the
whole matrix protects only the likeliest person.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    log_prior = -0.5 * (grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    joint = log_likelihood + log_prior
    joint = torch.exp(joint - joint.max())
    posterior = joint / joint.sum(dim=1, keepdim=True)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
