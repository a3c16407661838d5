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
    w = w.clone().requires_grad_()
    bias = X.new_tensor(b).requires_grad_()
    losses = []
    for _ in range(steps):
        p = torch.sigmoid(X @ w + bias)
        loss = F.binary_cross_entropy(p, y)
        losses.append(loss.detach())
        grad_w, grad_b = torch.autograd.grad(loss, (w, bias))
        with torch.no_grad():
            w -= lr * grad_w
            bias -= lr * grad_b
    return {"w": w, "b": bias, "losses": torch.stack(losses)}
