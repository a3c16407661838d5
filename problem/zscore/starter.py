import torch


def zscore(x: torch.Tensor, eps: float = 1e-5) -> torch.Tensor:
    """Return x with each column centred on 0, and divided by sqrt(its variance + eps)."""
    raise NotImplementedError
