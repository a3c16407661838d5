import torch
from torch import nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        # Make self.proj here, as an nn.Linear.

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Map images (N, in_channels, H, W) to tokens (N, patches, embed_dim)."""
        raise NotImplementedError
