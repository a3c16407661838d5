"""A very low score made a probability round to exactly 0, and its logarithm followed. The true
loss is finite. Think about working from the scores themselves.
"""

import torch
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    W = W.clone().requires_grad_()
    z = X @ W.T
    loss = -torch.softmax(z, dim=1)[torch.arange(len(X)), labels].log().sum()
    return {"loss": loss, "grad": torch.autograd.grad(loss, W)[0]}
