"""Flips the logits whose target is 0, and stays with logarithms for as long as it can."""

import torch.nn.functional as F
from torch import Tensor


def focal_loss(logits: Tensor, targets: Tensor, alpha: float = 0.25, gamma: float = 2.0) -> Tensor:
    signs = 2 * targets - 1
    margins = signs * logits
    log_right, log_wrong = F.logsigmoid(margins), F.logsigmoid(-margins)
    weights = 0.5 + signs * (alpha - 0.5)
    return -(weights * (gamma * log_wrong).exp() * log_right).mean()
