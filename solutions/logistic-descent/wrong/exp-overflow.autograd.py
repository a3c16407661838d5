"""A score of large size made an exponential overflow, although the loss and its gradient are
finite. Think about which intermediate value leaves the range of a float.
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
        loss = (torch.log(1 + torch.exp(z)) - y * z).mean()
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
