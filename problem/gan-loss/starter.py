import torch


def gan_losses(
    real_logits: torch.Tensor, fake_logits: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return (d_loss, g_loss): the discriminator's loss, and the generator's non-saturating one."""
    raise NotImplementedError
