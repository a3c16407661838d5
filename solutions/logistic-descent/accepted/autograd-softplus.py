"""Differentiates the F.softplus form, and returns tensors that still require grad."""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    w = w.clone().requires_grad_()
    bias = X.new_tensor(b).requires_grad_()
    losses = []
    for _ in range(steps):
        z = X @ w + bias
        loss = (F.softplus(z) - y * z).mean()
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
