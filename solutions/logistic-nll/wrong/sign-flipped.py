"""This is the log-likelihood, which is never above zero. The loss is its negative, so that a
better fit gives a smaller number.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (y * z - F.softplus(z)).mean()
