"""Adds up the loss and one outer product for each row."""

import torch
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    loss, grad = X.new_zeros(()), torch.zeros_like(W)
    for x, label in zip(X, labels.tolist(), strict=True):
        z = W @ x
        loss -= torch.log_softmax(z, dim=0)[label]
        residual = torch.softmax(z, dim=0)
        residual[label] -= 1
        grad += torch.outer(residual, x)
    return {"loss": loss, "grad": grad}
