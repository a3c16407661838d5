"""On a score of large size the probability rounded to exactly 0 or 1, and a logarithm of zero
followed. The true loss is finite. Think about working from the scores themselves.
"""

import torch
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    w = w.clone().requires_grad_()
    bias = X.new_tensor(b).requires_grad_()
    losses = []
    for _ in range(steps):
        p = torch.sigmoid(X @ w + bias)
        loss = -(y * torch.log(p) + (1 - y) * torch.log(1 - p)).mean()
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
