import torch


def nms(boxes: torch.Tensor, scores: torch.Tensor, threshold: float) -> torch.Tensor:
    """Return the int64 indices of the boxes that are kept, from the highest score down."""
    raise NotImplementedError
