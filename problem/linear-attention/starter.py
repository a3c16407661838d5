import torch


def linear_attention(Q: torch.Tensor, K: torch.Tensor, V: torch.Tensor) -> torch.Tensor:
    """Return causal attention of shape (..., T, Dv), with the feature map elu + 1."""
    raise NotImplementedError
