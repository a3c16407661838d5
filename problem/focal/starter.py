import torch


def focal_loss(
    logits: torch.Tensor, targets: torch.Tensor, alpha: float = 0.25, gamma: float = 2.0
) -> torch.Tensor:
    """Return the mean binary focal loss over all the entries, as a tensor with no axes."""
    raise NotImplementedError
