"""The loss and its gradients are N times too large: the rows were added up. Look at how the
formulas combine them.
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
        losses.append((F.softplus(z) - y * z).sum())
        residual = torch.sigmoid(z) - y
        w = w - lr * (X.T @ residual)
        bias = bias - lr * residual.sum()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
