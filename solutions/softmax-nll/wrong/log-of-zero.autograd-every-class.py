"""A very low score made a probability round to exactly 0, and its logarithm followed. The true
loss is finite. Think about working from the scores themselves.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    W = W.clone().requires_grad_()
    z = X @ W.T
    loss = F.nll_loss(torch.softmax(z, dim=1).log(), labels, reduction="sum")
    return {"loss": loss, "grad": torch.autograd.grad(loss, W)[0]}
