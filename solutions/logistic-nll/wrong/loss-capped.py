"""A badly wrong score costs too little: the loss stops growing at a ceiling. A clamp or an
epsilon does that, and so does a loss that takes probabilities. The true loss keeps growing with
the score.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    p = torch.sigmoid(X @ w + b)
    return F.binary_cross_entropy(p, y)
