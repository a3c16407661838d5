"""The intercept was subtracted from the scores. Compare your score with the statement's."""

import torch.nn.functional as F
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w - b
    return (F.softplus(z) - y * z).mean()
