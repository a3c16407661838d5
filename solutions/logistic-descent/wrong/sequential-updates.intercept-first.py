"""The weights' gradient was taken after the intercept had moved. This is one step on both
together: think about which values each gradient sees.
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
        bias = bias - lr * residual.mean()
        residual = torch.sigmoid(X @ w + bias) - y
        w = w - lr * (X.T @ residual) / len(y)
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
