import torch
from torch import nn


class GroupNorm(nn.Module):
    def __init__(self, n_groups: int, n_channels: int, eps: float = 1e-5) -> None:
        super().__init__()
        # Make self.weight and self.bias here.

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Normalise each group of channels in each image, then scale and shift each channel."""
        raise NotImplementedError
