import torch


def logistic_nll(X: torch.Tensor, y: torch.Tensor, w: torch.Tensor, b: float) -> torch.Tensor:
    """Return the mean negative log-likelihood, as a 0-d tensor."""
    raise NotImplementedError
