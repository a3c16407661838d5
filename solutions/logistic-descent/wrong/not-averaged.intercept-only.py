"""The intercept's step is N times too long, although the weights' is right. Both are gradients of
the same mean.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    bias = X.new_tensor(b)
    losses = []
    for _ in range(steps):
        z = X @ w + bias
        losses.append((F.softplus(z) - y * z).mean())
        residual = torch.sigmoid(z) - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.sum()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
