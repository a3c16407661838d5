"""A sparse mixture of experts, in which each expert runs on the tokens that chose it."""

import torch
from torch import Tensor, nn


def feed_forward(d_model: int, d_ff: int) -> nn.Module:
    return nn.Sequential(nn.Linear(d_model, d_ff), nn.ReLU(), nn.Linear(d_ff, d_model))


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        super().__init__()
        self.top_k = top_k
        self.router = nn.Linear(d_model, num_experts)
        self.experts = nn.ModuleList([feed_forward(d_model, d_ff) for _ in range(num_experts)])

    def forward(self, x: Tensor) -> Tensor:
        tokens = x.reshape(-1, x.shape[-1])
        scores = self.router(tokens)
        best, chosen = scores.topk(self.top_k, dim=-1)
        gates = best.softmax(-1)
        out = torch.zeros_like(tokens)
        for e, expert in enumerate(self.experts):
            rows, places = torch.where(chosen == e)
            out[rows] += gates[rows, places, None] * expert(tokens[rows])
        return out.reshape(x.shape)
