import torch


def segment_sum(x: torch.Tensor, ids: torch.Tensor, n_segments: int) -> torch.Tensor:
    """Return an (n_segments, D) tensor whose row s is the sum of the rows of x with the id s."""
    raise NotImplementedError
