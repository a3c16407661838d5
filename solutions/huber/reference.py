"""The mean Huber loss: a parabola for small errors, and a straight line for large ones."""

import torch
from torch import Tensor


def huber_loss(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    error = pred - target
    size = error.abs()
    quadratic = 0.5 * error**2
    linear = delta * (size - 0.5 * delta)
    costs = torch.where(size <= delta, quadratic, linear)
    return costs.mean()
