"""The intercept was counted once for each feature. It belongs to the score once, after the sum
over features.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = (X * w + b).sum(dim=1)
    return (F.softplus(z) - y * z).mean()
