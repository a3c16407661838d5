"""The term with the label has the wrong sign, so a high score on a row labelled 1 costs more, not
less. Try one such row by hand.
"""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    return (F.softplus(z) + y * z).mean()
