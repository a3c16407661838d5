"""One group at a time, with the variance as a mean square less the squared mean."""

import torch
from torch import Tensor, nn


class GroupNorm(nn.Module):
    def __init__(self, groups: int, channels: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.groups, self.eps = groups, eps
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        parts = []
        for part in x.chunk(self.groups, dim=1):
            mean = part.mean((1, 2, 3), keepdim=True)
            var = (part**2).mean((1, 2, 3), keepdim=True) - mean**2
            parts.append((part - mean) * torch.rsqrt(var + self.eps))
        channels_last = torch.cat(parts, dim=1).permute(0, 2, 3, 1)
        return (channels_last * self.weight + self.bias).permute(0, 3, 1, 2)
