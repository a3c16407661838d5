"""Probabilities were passed where scores are expected, so the sigmoid was applied twice. Check
what your loss function takes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    p = torch.sigmoid(X @ w + b)
    return F.binary_cross_entropy_with_logits(p, y)
