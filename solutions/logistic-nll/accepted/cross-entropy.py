"""Hands the scores to torch's own loss."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    return F.binary_cross_entropy_with_logits((X * w).sum(dim=1) + b, y)
