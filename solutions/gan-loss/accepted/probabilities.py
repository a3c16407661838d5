"""Follows the formulas through the probabilities."""

import torch
from torch import Tensor


def gan_losses(real_logits: Tensor, fake_logits: Tensor) -> tuple[Tensor, Tensor]:
    p_real = torch.sigmoid(real_logits)
    p_fake = torch.sigmoid(fake_logits)
    real_term = torch.log(p_real).mean()
    fake_term = torch.log(1 - p_fake).mean()
    return -(real_term + fake_term), -torch.log(p_fake).mean()
