"""Uses one overflow-proof cross-entropy three times, with float32 labels."""

import torch
from torch import Tensor


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    costs = logits.clamp(min=0) - logits * labels + torch.log1p(torch.exp(-logits.abs()))
    return costs.sum() / len(costs)


def gan_losses(real_logits: Tensor, fake_logits: Tensor) -> tuple[Tensor, Tensor]:
    N, M = len(real_logits), len(fake_logits)
    d_loss = cross_entropy(real_logits, torch.ones(N)) + cross_entropy(fake_logits, torch.zeros(M))
    return d_loss, cross_entropy(fake_logits, torch.ones(M))
