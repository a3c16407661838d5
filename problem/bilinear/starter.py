import torch


def resize_bilinear(x: torch.Tensor, height: int, width: int) -> torch.Tensor:
    """Resize images from (N, C, H, W) to (N, C, height, width)."""
    raise NotImplementedError
