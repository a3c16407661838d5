"""Writes the cost of each sample as a softplus."""

import torch.nn.functional as F
from torch import Tensor


def gan_losses(real_logits: Tensor, fake_logits: Tensor) -> tuple[Tensor, Tensor]:
    real_costs = F.softplus(-real_logits)
    fake_costs = F.softplus(fake_logits)
    generator_costs = F.softplus(-fake_logits)
    return real_costs.mean() + fake_costs.mean(), generator_costs.mean()
