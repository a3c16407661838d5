"""Takes softplus from torch, which is linear above 20."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return F.softplus(z).mean() - (y * z).mean()
