"""In Python floats, with the largest score taken off before any exponential."""

import math

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    context = [W_in[i].tolist() for i in context_ids]
    h = [sum(column) / len(context) for column in zip(*context, strict=True)]
    scores = [sum(a * b for a, b in zip(row, h, strict=True)) for row in W_out.tolist()]
    top = max(scores)
    loss = top + math.log(sum(math.exp(s - top) for s in scores)) - scores[target_id]
    return torch.tensor(loss, dtype=torch.float64)
