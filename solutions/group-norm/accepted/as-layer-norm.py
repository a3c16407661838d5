"""Layer normalisation of a matrix that has one row for each image and group."""

import torch
from torch import Tensor, nn


class GroupNorm(nn.Module):
    def __init__(self, n_groups: int, n_channels: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.n_groups, self.eps = n_groups, eps
        self.weight = nn.Parameter(torch.ones(n_channels))
        self.bias = nn.Parameter(torch.zeros(n_channels))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(x.size(0) * self.n_groups, -1)
        normal = nn.functional.layer_norm(rows, [rows.size(1)], eps=self.eps).view_as(x)
        return torch.addcmul(self.bias.view(-1, 1, 1), normal, self.weight.view(-1, 1, 1))
