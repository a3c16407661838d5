import torch


def poisson_nll(X: torch.Tensor, y: torch.Tensor, theta: torch.Tensor) -> dict[str, torch.Tensor]:
    """Return {"loss": ..., "grad": ...}: the summed negative log-likelihood and its gradient."""
    raise NotImplementedError
