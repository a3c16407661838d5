import torch


def distillation_loss(
    student: torch.Tensor, teacher: torch.Tensor, temperature: float = 2.0
) -> torch.Tensor:
    """Return the scaled mean divergence of the softened predictions, as a tensor with no axes."""
    raise NotImplementedError
