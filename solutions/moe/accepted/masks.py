"""Renormalises a float32 softmax with a guard, and loops over places and experts with masks."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        super().__init__()
        self.k = top_k
        self.router = nn.Linear(d_model, num_experts)
        self.experts = nn.ModuleList(
            nn.Sequential(nn.Linear(d_model, d_ff), nn.ReLU(inplace=True), nn.Linear(d_ff, d_model))
            for _ in range(num_experts)
        )

    def forward(self, x: Tensor) -> Tensor:
        flat = x.view(-1, x.size(-1))
        probabilities = F.softmax(self.router(flat), dim=-1, dtype=torch.float32)
        top, indices = torch.topk(probabilities, self.k, dim=-1)
        weights = top / (top.sum(dim=-1, keepdim=True) + 1e-8)
        output = torch.zeros_like(flat)
        for place in range(self.k):
            for e, expert in enumerate(self.experts):
                mask = indices[:, place] == e
                if mask.any():
                    output[mask] += weights[mask, place].unsqueeze(-1) * expert(flat[mask])
        return output.view_as(x)
