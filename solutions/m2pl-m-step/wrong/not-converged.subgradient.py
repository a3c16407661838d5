"""The result heads for the minimiser, but does not get within the tolerance. A solver may have
stopped too soon, or be hopping across zero, as plain gradient steps on an absolute value do. Test
your result against the statement's three conditions.
"""

import torch
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    step = 4 / float(f @ (1 + grid.square().sum(dim=1)))
    A, b = grid.new_zeros(free.shape), grid.new_zeros(len(free))
    for _ in range(300):
        before = torch.column_stack([A, b])
        residual = f * torch.sigmoid(A @ grid.T + b[:, None]) - r
        A = (A - step * (residual @ grid + lam * A.sign())) * free
        b = b - step * residual.sum(dim=1)
        if torch.dist(torch.column_stack([A, b]), before) < 1e-7:
            break
    return {"A": A, "b": b}
