"""Applies Bayes' rule one answer at a time, in log space, with a Cholesky factor for the prior."""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    whitened = torch.linalg.solve_triangular(torch.linalg.cholesky(Sigma), grid.T, upper=False)
    f, r = Y.new_zeros(len(grid)), Y.new_zeros(len(A), len(grid))
    for answers in Y:
        belief = -0.5 * whitened.square().sum(dim=0)
        for a, intercept, answer in zip(A, b, answers, strict=True):
            z = grid @ a + intercept
            belief += F.logsigmoid(z if answer else -z)
        weights = torch.exp(belief - belief.max())
        f += weights / weights.sum()
        r[answers == 1] += weights / weights.sum()
    return {"f": f, "r": r}
