"""Totals the gradients one row at a time, and moves the given w in place."""

import math

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    losses = []
    for _ in range(steps):
        loss, grad_w, grad_b = 0.0, torch.zeros_like(w), 0.0
        for x, label in zip(X, y.tolist(), strict=True):
            z = float(x @ w) + b
            loss += max(z, 0) + math.log1p(math.exp(-abs(z))) - label * z
            residual = (1 + math.tanh(z / 2)) / 2 - label
            grad_w += residual * x
            grad_b += residual
        losses.append(loss / len(X))
        w -= lr * grad_w / len(X)
        b -= lr * grad_b / len(X)
    return {"w": w, "b": X.new_tensor(b), "losses": X.new_tensor(losses)}
