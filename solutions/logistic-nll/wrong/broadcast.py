"""Every score was paired with every label. A column (N, 1) and a vector (N,) broadcast to (N, N)
without an error. Print the shape of what you average.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w[:, None] + b
    return (F.softplus(z) - y * z).mean()
