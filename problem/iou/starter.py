import torch


def box_iou(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Return the (N, M) intersection over union of each box in a with each box in b."""
    raise NotImplementedError
