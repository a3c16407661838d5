"""The rows' probabilities were multiplied before the logarithm was taken, and the product
underflowed to zero. Think about what a logarithm does to a product.
"""

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return -torch.sigmoid((2 * y - 1) * z).prod().log() / len(y)
