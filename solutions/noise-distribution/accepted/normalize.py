"""`F.normalize`, whose floor on the divisor is below any total here."""

import torch.nn.functional as F
from torch import Tensor


def noise_distribution(counts: Tensor, alpha: float = 0.75) -> Tensor:
    return F.normalize(counts**alpha, p=1, dim=0)
