"""Sums the negated terms of each row, and then multiplies by minus a half."""

import torch
from torch import Tensor


def gaussian_kl(mu: Tensor, logvar: Tensor) -> Tensor:
    terms = 1 + logvar - mu.pow(2) - logvar.exp()
    per_row = -0.5 * torch.sum(terms, dim=1)
    return torch.mean(per_row)
