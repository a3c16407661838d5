"""Hands the scores to torch's own loss, and the gradient to autograd."""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    W = W.clone().requires_grad_()
    loss = F.cross_entropy(F.linear(X, W), labels, reduction="sum")
    (grad,) = torch.autograd.grad(loss, W)
    return {"loss": loss, "grad": grad}
