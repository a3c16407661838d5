import torch


def huber_loss(pred: torch.Tensor, target: torch.Tensor, delta: float = 1.0) -> torch.Tensor:
    """Return the mean Huber loss over all the entries, as a tensor with no axes."""
    raise NotImplementedError
