"""The total was divided by the number of features. Check which axis of X counts the
observations.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (F.softplus(z) - y * z).sum() / X.shape[1]
