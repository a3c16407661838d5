"""One context at a time, in Python floats, with a softplus that cannot overflow."""

import math

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    loss = 0.0
    for sign, row in [(-1, pos_vec.tolist())] + [(1, row) for row in neg_vecs.tolist()]:
        x = sign * sum(a * b for a, b in zip(row, center_vec.tolist(), strict=True))
        loss += max(x, 0) + math.log(1 + math.exp(-abs(x)))
    return torch.tensor(loss, dtype=torch.float64)
