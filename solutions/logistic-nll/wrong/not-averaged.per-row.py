"""The result holds one loss for each row. The formula combines them into a single number."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return F.softplus(z) - y * z
