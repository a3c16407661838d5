"""The binary focal loss: cross-entropy, weighted by class and turned down for easy entries."""

import torch
from torch import Tensor


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2.0) -> Tensor:
    p = torch.sigmoid(logits)
    p_t = torch.where(targets == 1, p, 1 - p)
    alpha_t = alpha * targets + (1 - alpha) * (1 - targets)
    focus = (1 - p_t) ** gamma
    costs = -alpha_t * focus * p_t.log()
    return costs.mean()
