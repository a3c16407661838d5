"""A score of large size made an exponential overflow, although the loss and its gradient are
finite. Think about which intermediate value leaves the range of a float.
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
        residual = z.exp() / (1 + z.exp()) - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
