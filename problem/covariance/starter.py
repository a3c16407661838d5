import torch


def covariance(x: torch.Tensor) -> torch.Tensor:
    """Return the (D, D) sample covariance matrix of the columns of x."""
    raise NotImplementedError
