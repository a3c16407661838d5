import torch
from torch import nn


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        """Make `router`, and `experts`: a ModuleList of Sequential(Linear, ReLU, Linear)."""
        super().__init__()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """Send each token of x to its top_k experts, and mix their outputs."""
        raise NotImplementedError
