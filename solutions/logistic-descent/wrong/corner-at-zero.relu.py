"""The gradient is wrong where a score is exactly 0, as all are when the parameters start at zero.
Softplus is smooth there, but abs, relu and clamp each have a corner, and the slopes that autograd
picks for them need not add up to the true one.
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
        z = X @ w + bias
        loss = (z.relu() - y * z + torch.log1p(torch.exp(-z.abs()))).mean()
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
