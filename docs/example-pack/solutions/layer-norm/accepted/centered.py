"""The variance written out, and the parameters registered in the other order."""

import torch
from torch import Tensor, nn


class LayerNorm(nn.Module):
    def __init__(self, dim: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.eps = eps
        self.bias = nn.Parameter(torch.zeros(dim))
        self.weight = nn.Parameter(torch.ones(dim))

    def forward(self, x: Tensor) -> Tensor:
        centered = x - x.mean(dim=-1, keepdim=True)
        scale = torch.rsqrt(centered.square().mean(dim=-1, keepdim=True) + self.eps)
        return torch.addcmul(self.bias, centered * scale, self.weight)
