"""The loss is N times too large: the rows' losses were added up. Look at how the formula combines
them.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (F.softplus(z) - y * z).sum()
