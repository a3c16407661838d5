"""This is the target's log-probability, which training makes larger. The loss is what training
makes smaller, and is never below zero.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return torch.log_softmax(scores, dim=0)[target_id]
