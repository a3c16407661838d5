"""Each loss was taken after its step, so the list is shifted by one. The first entry should be
the loss of the parameters that you were given.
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
        residual = torch.sigmoid(z) - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
        z = X @ w + bias
        losses.append((F.softplus(z) - y * z).mean())
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
