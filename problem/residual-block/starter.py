import torch
from torch import nn


class ResidualBlock(nn.Module):
    def __init__(self, c_in: int, c_out: int, stride: int = 1) -> None:
        super().__init__()
        # Make self.conv1, self.bn1, self.conv2, self.bn2 and self.shortcut here.

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Add the main path to the shortcut, and apply ReLU to the sum."""
        raise NotImplementedError
