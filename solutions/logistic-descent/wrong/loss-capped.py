"""A badly wrong score costs too little: the loss stops growing at a ceiling. A clamp or an
epsilon does that, and so does a loss that takes probabilities. The true loss keeps growing with
the score.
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
        p = torch.sigmoid(X @ w + bias)
        losses.append(F.binary_cross_entropy(p, y))
        residual = p - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
