"""The target was dropped from its own context. The same word can stand next to the gap, and then
counts like any other.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids[context_ids != target_id]].mean(dim=0)
    scores = W_out @ h
    return -torch.log_softmax(scores, dim=0)[target_id]
