"""Adds up the whole batch at once, and divides by the number of rows."""

import torch
from torch import Tensor


def gaussian_kl(mu: Tensor, logvar: Tensor) -> Tensor:
    terms = torch.exp(logvar) + mu * mu - 1 - logvar
    total = 0.5 * terms.sum()
    return total / torch.tensor(float(len(mu)))
