"""Treats b as one more weight, and writes softplus with clamp and abs, outside autograd."""

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    design = torch.cat([X, X.new_ones(len(X), 1)], dim=1)
    theta = torch.cat([w, w.new_tensor([b])])
    losses = []
    for _ in range(steps):
        z = design @ theta
        losses.append((z.clamp(min=0) - y * z + torch.log1p(torch.exp(-z.abs()))).mean())
        theta -= lr / len(X) * ((1 / (1 + torch.exp(-z)) - y) @ design)
    return {"w": theta[:-1], "b": theta[-1], "losses": torch.stack(losses)}
