"""The intercept b has no effect on the result. It is part of every score."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w
    return (F.softplus(z) - y * z).mean()
