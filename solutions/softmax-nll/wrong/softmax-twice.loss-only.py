"""Probabilities were passed where scores are expected, so the softmax was applied twice. Check
what your loss function takes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def softmax_nll(X: Tensor, labels: Tensor, W: Tensor) -> dict[str, Tensor]:
    z = X @ W.T
    p = torch.softmax(z, dim=1)
    loss = F.cross_entropy(p, labels, reduction="sum")
    grad = (p - F.one_hot(labels, len(W))).T @ X
    return {"loss": loss, "grad": grad}
