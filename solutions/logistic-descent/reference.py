"""Full-batch gradient descent on the mean negative log-likelihood of logistic regression."""

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    bias = X.new_tensor(b)
    losses = X.new_empty(steps)
    for t in range(steps):
        z = X @ w + bias
        losses[t] = (torch.logaddexp(torch.zeros_like(z), z) - y * z).mean()
        residual = torch.sigmoid(z) - y
        w = w - lr * (X.T @ residual) / len(y)
        bias = bias - lr * residual.mean()
    return {"w": w, "b": bias, "losses": losses}
