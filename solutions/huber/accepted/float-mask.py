"""Blends the two pieces with a float32 mask."""

from torch import Tensor


def huber_loss(pred: Tensor, target: Tensor, delta: float = 1.0) -> Tensor:
    residual = target - pred
    small = (residual.abs() < delta).float()
    squared = residual * residual / 2
    straight = delta * residual.abs() - delta**2 / 2
    return (small * squared + (1 - small) * straight).sum() / pred.numel()
