"""The results add up to 1, but they went through an exponential, as in a softmax. Each probability
should be in plain proportion to its word's weight.
"""

import torch
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return torch.softmax(counts.pow(alpha), dim=0)
