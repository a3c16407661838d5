import torch


def smoothed_cross_entropy(
    logits: torch.Tensor, targets: torch.Tensor, smoothing: float = 0.1
) -> torch.Tensor:
    """Return the mean cross-entropy against smoothed targets, as a tensor with no axes."""
    raise NotImplementedError
