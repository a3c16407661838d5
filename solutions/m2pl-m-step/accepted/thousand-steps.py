"""Follows the statement to the letter: 1,000 proximal steps, with autograd through F.softplus."""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    step = 4 / (f * (1 + (grid**2).sum(dim=1))).sum()
    A = grid.new_zeros(free.shape, requires_grad=True)
    b = grid.new_zeros(len(free), requires_grad=True)
    for _ in range(1000):
        z = A @ grid.T + b[:, None]
        grad_A, grad_b = torch.autograd.grad((f * F.softplus(z) - r * z).sum(), (A, b))
        with torch.no_grad():
            moved = A - step * grad_A
            A.copy_(moved.sign() * (moved.abs() - step * lam).clamp(min=0) * free)
            b -= step * grad_b
    return {"A": A, "b": b}
