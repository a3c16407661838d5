"""Divides plain exponentials, and guards the product of the lengths with an epsilon."""

import torch
from torch import Tensor


def info_nce(queries: Tensor, keys: Tensor, temperature: float = 0.1) -> Tensor:
    dots = queries @ keys.T
    lengths = torch.outer(torch.linalg.norm(queries, dim=1), torch.linalg.norm(keys, dim=1))
    weights = torch.exp(dots / (lengths + 1e-8) / temperature)
    p = weights.diag() / weights.sum(dim=1)
    return -torch.log(p).mean()
