"""Writes out the stable form of the cross-entropy, and weights by class last."""

import torch
from torch import Tensor


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2.0) -> Tensor:
    ce = logits.clamp(min=0) - logits * targets + torch.log1p(torch.exp(-logits.abs()))
    miss = (targets - logits.sigmoid()).abs()
    loss = ce * miss.pow(gamma)
    return torch.where(targets.bool(), alpha * loss, (1 - alpha) * loss).mean()
