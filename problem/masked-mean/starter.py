import torch


def masked_mean(x: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """Return, for each sentence n, the mean of its first lengths[n] vectors."""
    raise NotImplementedError
