"""The gradients were divided by the number of features. Check which axis of X counts the
observations.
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
        w = w - lr * (X.T @ residual) / len(w)
        bias = bias - lr * residual.sum() / len(w)
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
