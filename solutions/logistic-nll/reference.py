"""The mean negative log-likelihood of logistic regression."""

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    z = X @ w + b
    softplus = torch.logaddexp(torch.zeros_like(z), z)  # log(1 + e^z), for any z
    return (softplus - y * z).mean()
