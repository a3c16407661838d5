"""An epsilon inside the logarithm shifts every row's loss a little, and puts a ceiling on that of
a badly wrong score. The true loss keeps growing with the score, and needs no epsilon.
"""

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    p = torch.sigmoid(X @ w + b)
    return -(y * torch.log(p + 1e-9) + (1 - y) * torch.log(1 - p + 1e-9)).mean()
