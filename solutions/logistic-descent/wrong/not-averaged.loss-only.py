"""The parameters are right, but each recorded loss is N times too large. Look at how the formula
combines the rows.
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
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
