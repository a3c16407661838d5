"""Trains an nn.Linear with torch.optim.SGD and torch's own loss."""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_descent(
    X: Tensor, y: Tensor, w: Tensor, b: float, lr: float, steps: int
) -> dict[str, Tensor]:
    model = torch.nn.Linear(X.shape[1], 1, dtype=torch.float64)
    with torch.no_grad():
        model.weight.copy_(w)
        model.bias.fill_(b)
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = F.binary_cross_entropy_with_logits(model(X)[:, 0], y)
        losses.append(loss.item())
        torch.autograd.backward(loss)
        optimizer.step()
    return {"w": model.weight[0], "b": model.bias[0], "losses": X.new_tensor(losses)}
