"""Runs every expert on every token, and gives those that are left out a gate of 0."""

import torch
from torch import Tensor, nn


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        super().__init__()
        self.top_k = top_k
        self.experts = nn.ModuleList()
        for _ in range(num_experts):
            layers = nn.Linear(d_model, d_ff), nn.ReLU(), nn.Linear(d_ff, d_model)
            self.experts.append(nn.Sequential(*layers))
        self.router = nn.Linear(d_model, num_experts)

    def forward(self, x: Tensor) -> Tensor:
        logits = self.router(x)
        threshold = logits.topk(self.top_k).values[..., -1:]
        gates = torch.softmax(logits.masked_fill(logits < threshold, float("-inf")), dim=-1)
        outputs = torch.stack([expert(x) for expert in self.experts], dim=-2)
        return (gates.unsqueeze(-1) * outputs).sum(dim=-2)
