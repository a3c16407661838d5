"""A convolution whose stride is its size, with the linear layer's weight for a kernel."""

import torch.nn.functional as F
from torch import Tensor, nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        self.size = patch_size
        self.proj = nn.Linear(patch_size * patch_size * in_channels, embed_dim)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.proj.weight.view(-1, x.shape[1], self.size, self.size)
        maps = F.conv2d(x, kernel, self.proj.bias, stride=self.size)
        return maps.flatten(2).transpose(1, 2)
