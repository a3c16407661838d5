"""Windows along the rows and then the columns, by Tensor.unfold."""

from torch import Tensor, nn


class PatchEmbedding(nn.Module):
    def __init__(self, patch_size: int, in_channels: int, embed_dim: int) -> None:
        super().__init__()
        self.size = patch_size
        self.proj = nn.Linear(patch_size * patch_size * in_channels, embed_dim)

    def forward(self, x: Tensor) -> Tensor:
        p = self.size
        windows = x.unfold(2, p, p).unfold(3, p, p)
        listed = windows.contiguous().view(x.size(0), x.size(1), -1, p, p)
        patches = listed.transpose(1, 2).flatten(2)
        out: Tensor = self.proj(patches)
        return out
