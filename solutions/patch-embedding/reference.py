"""Cut images into square patches, and project each to a token."""

from torch import Tensor, nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        self.patch_size = patch_size
        self.proj = nn.Linear(in_channels * patch_size**2, embed_dim)

    def forward(self, x: Tensor) -> Tensor:
        N, C, H, W = x.shape
        P = self.patch_size
        rows, columns = H // P, W // P
        split = x.reshape(N, C, rows, P, columns, P)
        grid = split.permute(0, 2, 4, 1, 3, 5)
        patches = grid.reshape(N, rows * columns, C * P * P)
        tokens: Tensor = self.proj(patches)
        return tokens
