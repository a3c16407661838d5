"""The M-step of IEML1, by proximal gradient descent on all the items at once."""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    step = 4 / float(f @ (1 + grid.square().sum(dim=1)))  # 1 over a bound on the curvature
    A, b = grid.new_zeros(free.shape), grid.new_zeros(len(free))
    for _ in range(100_000):
        residual = f * torch.sigmoid(A @ grid.T + b[:, None]) - r
        new_A = torch.where(free, F.softshrink(A - step * residual @ grid, step * lam), 0)
        new_b = b - step * residual.sum(dim=1)
        if torch.dist(new_A, A) + torch.dist(new_b, b) < 1e-11:
            return {"A": new_A, "b": new_b}
        A, b = new_A, new_b
    raise ArithmeticError("the descent did not converge")
