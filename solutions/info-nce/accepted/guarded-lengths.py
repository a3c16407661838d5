"""Adds an epsilon to each length, and scores the matching pairs on their own."""

import torch
from torch import Tensor


def info_nce(queries: Tensor, keys: Tensor, temperature: float = 0.1) -> Tensor:
    q: Tensor = queries / (torch.linalg.norm(queries, dim=1, keepdim=True) + 1e-8)
    k: Tensor = keys / (torch.linalg.norm(keys, dim=1, keepdim=True) + 1e-8)
    own = (q * k).sum(dim=1) / temperature
    chances = torch.einsum("id,jd->ij", q, k).div(temperature).exp()
    return (chances.sum(dim=1).log() - own).mean()
