"""The discriminator's loss, and the generator's non-saturating loss."""

import torch.nn.functional as F
from torch import Tensor


def gan_losses(real_logits: Tensor, fake_logits: Tensor) -> tuple[Tensor, Tensor]:
    real_loss = -F.logsigmoid(real_logits).mean()
    fake_loss = -F.logsigmoid(-fake_logits).mean()  # 1 - sigmoid(s) is sigmoid(-s).
    d_loss = real_loss + fake_loss
    g_loss = -F.logsigmoid(fake_logits).mean()
    return d_loss, g_loss
