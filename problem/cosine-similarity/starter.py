import torch


def cosine_matrix(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Return the (N, M) cosine similarities of the rows of a with the rows of b."""
    raise NotImplementedError
