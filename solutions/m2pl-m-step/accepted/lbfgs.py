"""Splits each loading as u² - v², which makes the penalty smooth, and calls torch.optim.LBFGS."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    u = grid.new_full(free.shape, 0.5, requires_grad=True)
    v = grid.new_full(free.shape, 0.5, requires_grad=True)
    b = grid.new_zeros(len(free), requires_grad=True)
    optimizer: Any = torch.optim.LBFGS(
        [u, v, b], max_iter=1000, tolerance_change=1e-14, line_search_fn="strong_wolfe"
    )

    def closure() -> Tensor:
        optimizer.zero_grad()
        z = ((u**2 - v**2) * free) @ grid.T + b[:, None]
        loss = (f * F.softplus(z) - r * z).sum() + lam * (u**2 + v**2).sum()
        torch.autograd.backward(loss)
        return loss

    optimizer.step(closure)
    return {"A": (u**2 - v**2) * free, "b": b}
