"""Treats an alpha of zero and the unseen words apart."""

import torch
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    if alpha == 0:
        return torch.full_like(counts, 1 / len(counts))
    weights = torch.zeros_like(counts)
    weights[counts > 0] = torch.exp(alpha * counts[counts > 0].log())
    return weights / weights.sum()
