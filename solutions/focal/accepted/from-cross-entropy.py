"""Recovers the probability from torch's binary cross-entropy. The weights are in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2.0) -> Tensor:
    bce = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    pt = torch.exp(-bce)
    weights = torch.where(targets == 1, alpha, 1 - alpha)
    return (weights * (1 - pt) ** gamma * bce).mean()
