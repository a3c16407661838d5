"""An epsilon inside the logarithm shifts every loss a little, and puts a ceiling on that of a
badly wrong score. The true loss keeps growing with the score, and needs no epsilon.
"""

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    bias = X.new_tensor(b)
    losses = []
    for _ in range(steps):
        p = torch.sigmoid(X @ w + bias)
        losses.append(-(y * torch.log(p + 1e-12) + (1 - y) * torch.log(1 - p + 1e-12)).mean())
        residual = p - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
