"""The two classes have changed places: a high score was taken as evidence for label 0. Check the
sign of the score in each term.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (F.softplus(z) - (1 - y) * z).mean()
