"""Cross-entropy against targets that mix the right class with the uniform distribution."""

import torch.nn.functional as F
from torch import Tensor


def smoothed_cross_entropy(logits: Tensor, targets: Tensor, smoothing: float = 0.1) -> Tensor:
    n_classes = logits.shape[1]
    log_p = logits.log_softmax(1)
    one_hot = F.one_hot(targets, n_classes).to(logits.dtype)
    q = (1 - smoothing) * one_hot + smoothing / n_classes
    costs = -(q * log_p).sum(1)
    return costs.mean()
