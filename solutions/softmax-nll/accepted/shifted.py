"""Subtracts each row's highest score, and totals the labels' part of the gradient apart."""

import torch
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = W @ X.T
    top = z.max(dim=0).values
    weights = torch.exp(z - top)
    totals = weights.sum(dim=0)
    loss = (top + totals.log()).sum() - (W[labels] * X).sum()
    return {"loss": loss, "grad": (weights / totals @ X).index_add(0, labels, -X)}
