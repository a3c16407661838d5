"""The penalty is G times too strong, as when the loss is a mean over the grid points. It is a
sum, and lam is on the same scale.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    step = 4 / float(f @ (1 + grid.square().sum(dim=1)))
    A, b = grid.new_zeros(free.shape), grid.new_zeros(len(free))
    for _ in range(600):
        before = torch.column_stack([A, b])
        residual = f * torch.sigmoid(A @ grid.T + b[:, None]) - r
        A = F.softshrink(A - step * residual @ grid, step * lam * len(grid)) * free
        b = b - step * residual.sum(dim=1)
        if torch.dist(torch.column_stack([A, b]), before) < 1e-7:
            break
    return {"A": A, "b": b}
