"""One word at a time, in Python floats."""

import torch
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    weights = [c**alpha for c in counts.tolist()]
    total = sum(weights)
    return torch.tensor([w / total for w in weights], dtype=torch.float64)
