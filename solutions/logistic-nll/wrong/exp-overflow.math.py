"""A score of large size made an exponential overflow, although the loss itself is finite. Think
about what softplus is close to when its argument is large.
"""

import math

import torch
from torch import Tensor


def logistic_nll(X: Tensor, y: Tensor, w: Tensor, b: float) -> Tensor:
    scores = (X @ w + b).tolist()
    losses = [math.log(1 + math.exp(z)) - label * z for z, label in zip(scores, y, strict=True)]
    return torch.stack(losses).mean()
