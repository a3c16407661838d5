import torch


def cox_nll(risk: torch.Tensor, time: torch.Tensor, event: torch.Tensor) -> torch.Tensor:
    """Return the negative log partial likelihood per event, as a tensor with no axes."""
    raise NotImplementedError
