import torch


def quantize_int8(w: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return q, an int8 tensor of shape (N, D), and scale, a float64 tensor of shape (N,)."""
    raise NotImplementedError
