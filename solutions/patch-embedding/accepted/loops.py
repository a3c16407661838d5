"""Slices out one patch at a time."""

import torch
from torch import Tensor, nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        self.size = patch_size
        self.proj = nn.Linear(patch_size * patch_size * in_channels, embed_dim)

    def forward(self, x: Tensor) -> Tensor:
        tokens = []
        for top in range(0, x.shape[2], self.size):
            for left in range(0, x.shape[3], self.size):
                patch = x[:, :, top : top + self.size, left : left + self.size]
                tokens.append(self.proj(patch.flatten(1)))
        return torch.stack(tokens, dim=1)
