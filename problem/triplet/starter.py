import torch


def triplet_loss(
    anchor: torch.Tensor, positive: torch.Tensor, negative: torch.Tensor, margin: float = 1.0
) -> torch.Tensor:
    """Return the mean cost of the triplets, one in each row, as a tensor with no axes."""
    raise NotImplementedError
