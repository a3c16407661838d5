import torch


def one_hot(ids: torch.Tensor, n_classes: int) -> torch.Tensor:
    """Return each id as an int64 row of zeros with a single 1."""
    raise NotImplementedError
