"""Probabilities were passed where scores are expected, so the softmax was applied twice. Check
what your loss function takes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    W = W.clone().requires_grad_()
    z = X @ W.T
    loss = F.cross_entropy(torch.softmax(z, dim=1), labels, reduction="sum")
    return {"loss": loss, "grad": torch.autograd.grad(loss, W)[0]}
