"""The result heads for the minimiser, but does not get within the tolerance. A solver may have
stopped too soon, or be hopping across zero, as plain gradient steps on an absolute value do. Test
your result against the statement's three conditions.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    step = 4 / float(f @ (1 + grid.square().sum(dim=1)))
    A, b = grid.new_zeros(free.shape), grid.new_zeros(len(free))
    for _ in range(20):
        residual = f * torch.sigmoid(A @ grid.T + b[:, None]) - r
        A = F.softshrink(A - step * residual @ grid, step * lam) * free
        b = b - step * residual.sum(dim=1)
    return {"A": A, "b": b}
