"""On a score of large size the probability rounded to exactly 0 or 1, and a logarithm of zero
followed. The true loss is finite. Think about working from the scores themselves.
"""

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    bias = X.new_tensor(b)
    losses = []
    for _ in range(steps):
        p = torch.sigmoid(X @ w + bias)
        losses.append(-(y * torch.log(p) + (1 - y) * torch.log(1 - p)).mean())
        residual = p - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
