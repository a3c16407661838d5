"""Keeps the layers in dicts, stacks their weights, and gathers each token's experts from them."""

import torch
from torch import Tensor, nn


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        super().__init__()
        self.top_k = top_k
        self.router = nn.Linear(d_model, num_experts)
        self.experts = nn.ModuleList(
            nn.ModuleDict({"0": nn.Linear(d_model, d_ff), "2": nn.Linear(d_ff, d_model)})
            for _ in range(num_experts)
        )

    def forward(self, x: Tensor) -> Tensor:
        top, chosen = self.router(x).softmax(-1).topk(self.top_k, sorted=False)
        gates = nn.functional.normalize(top, p=1, dim=-1)
        W1, b1, W2, b2 = (
            torch.stack([expert.get_parameter(name) for expert in self.experts])[chosen]
            for name in ("0.weight", "0.bias", "2.weight", "2.bias")
        )
        hidden = (torch.einsum("...kfd,...d->...kf", W1, x) + b1).clamp(min=0)
        outputs = torch.einsum("...kdf,...kf->...kd", W2, hidden) + b2
        return torch.einsum("...k,...kd->...d", gates, outputs)
