"""The statement's formula for one token at a time, with a class of its own for an expert."""

import torch
from torch import Tensor, nn


class Expert(nn.Sequential):
    def __init__(self, d_model: int, d_ff: int) -> None:
        super().__init__(nn.Linear(d_model, d_ff), nn.ReLU(), nn.Linear(d_ff, d_model))


class MixtureOfExperts(nn.Module):
    def __init__(self, d_model: int, d_ff: int, num_experts: int, top_k: int) -> None:
        super().__init__()
        self.d_model, self.top_k = d_model, top_k
        self.router = nn.Linear(d_model, num_experts)
        self.experts = nn.ModuleList(Expert(d_model, d_ff) for _ in range(num_experts))

    def forward(self, x: Tensor) -> Tensor:
        rows = []
        for token in x.reshape(-1, self.d_model):
            scores = self.router(token)
            chosen = scores.argsort(descending=True)[: self.top_k].tolist()
            gates = scores[chosen].exp() / scores[chosen].exp().sum()
            outputs = torch.stack([self.experts[e](token) for e in chosen])
            rows.append(gates @ outputs)
        return torch.stack(rows).reshape(x.shape)
