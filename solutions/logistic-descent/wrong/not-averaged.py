"""The steps are N times too long. The loss is a mean over the rows, and its gradient must
match it.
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
        w = w - lr * (X.T @ residual)
        bias = bias - lr * residual.sum()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
