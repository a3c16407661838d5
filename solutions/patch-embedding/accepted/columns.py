"""The columns that a convolution would read, by F.unfold."""

import torch.nn.functional as F
from torch import Tensor, nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        self.size = patch_size
        self.proj = nn.Linear(patch_size * patch_size * in_channels, embed_dim)

    def forward(self, x: Tensor) -> Tensor:
        columns = F.unfold(x, kernel_size=self.size, stride=self.size)
        return columns.transpose(1, 2) @ self.proj.weight.T + self.proj.bias
