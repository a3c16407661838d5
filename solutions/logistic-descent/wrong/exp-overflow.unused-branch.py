"""A score of large size made the gradient NaN, although the first loss is right. torch.where
works out both of its branches, and an overflow in the one that is not chosen still reaches
autograd.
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
        loss = (
            torch.where(z > 0, z + torch.log1p((-z).exp()), torch.log1p(z.exp())) - y * z
        ).mean()
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
