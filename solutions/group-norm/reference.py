"""Group normalisation: statistics for each image and group, and parameters for each channel."""

import torch
from torch import Tensor, nn


class GroupNorm(nn.Module):
    def __init__(self, n_groups: int, n_channels: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(n_channels))
        self.bias = nn.Parameter(torch.zeros(n_channels))
        self.n_groups = n_groups
        self.eps = eps

    def forward(self, x: Tensor) -> Tensor:
        groups = x.reshape(len(x), self.n_groups, -1)
        mean = groups.mean(dim=2, keepdim=True)
        variance = (groups - mean).square().mean(dim=2, keepdim=True)
        normal = (groups - mean) / torch.sqrt(variance + self.eps)
        images = normal.reshape(x.shape)
        return images * self.weight[:, None, None] + self.bias[:, None, None]
