"""The first step is right, but each later one also repeats all the earlier gradients. Think about
what a parameter's stored gradient holds when the next backward pass begins.
"""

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
        loss = F.binary_cross_entropy_with_logits(X @ w + bias, y)
        losses.append(loss.detach())
        torch.autograd.backward(loss)
        assert w.grad is not None and bias.grad is not None
        with torch.no_grad():
            w -= lr * w.grad
            bias -= lr * bias.grad
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
