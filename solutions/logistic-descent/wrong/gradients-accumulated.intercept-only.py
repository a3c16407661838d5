"""The first step is right, but the intercept's later steps also repeat its earlier gradients.
Each parameter's gradient must start afresh at every step.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    bias = X.new_tensor(b)
    grad_b = X.new_zeros(())
    losses = []
    for _ in range(steps):
        z = X @ w + bias
        losses.append((F.softplus(z) - y * z).mean())
        residual = torch.sigmoid(z) - y
        w = w - lr * (X.T @ residual) / len(y)
        grad_b += residual.mean()
        bias = bias - lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
