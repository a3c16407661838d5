"""The parameters moved uphill, so the loss rises. Follow the sign from the residual to
the update.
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
        residual = y - torch.sigmoid(z)
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
