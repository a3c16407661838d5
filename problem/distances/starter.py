import torch


def squared_distances(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Return the (N, M) squared distances between rows, without making an (N, M, D) tensor."""
    raise NotImplementedError
