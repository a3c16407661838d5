import torch


def reparameterise(mu: torch.Tensor, logvar: torch.Tensor) -> torch.Tensor:
    """Return a normal sample of shape (N, D), through which gradients reach mu and logvar."""
    raise NotImplementedError
