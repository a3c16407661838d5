"""A badly wrong score costs too little: the loss stops growing at a ceiling. A clamp or an
epsilon does that, and so does a loss that takes probabilities. The true loss keeps growing with
the score.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = (X @ w + b).clamp(-500, 500)
    return (F.softplus(z) - y * z).mean()
