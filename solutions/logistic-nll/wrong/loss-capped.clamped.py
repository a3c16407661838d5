"""A badly wrong score costs too little: the loss stops growing at a ceiling. A clamp or an
epsilon does that, and so does a loss that takes probabilities. The true loss keeps growing with
the score.
"""

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    p = torch.sigmoid(X @ w + b).clamp(1e-7, 1 - 1e-7)
    return -(y * torch.log(p) + (1 - y) * torch.log(1 - p)).mean()
