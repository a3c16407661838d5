"""The prior is too narrow: its exponent is twice what it should be. Compare it with the
statement's.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = A @ grid.T + b[:, None]
    log_likelihood = Y @ F.logsigmoid(z) + (1 - Y) @ F.logsigmoid(-z)
    log_prior = -(grid @ torch.inverse(Sigma) * grid).sum(dim=1)
    posterior = torch.softmax(log_likelihood + log_prior, dim=1)
    return {"f": posterior.sum(dim=0), "r": Y.T @ posterior}
