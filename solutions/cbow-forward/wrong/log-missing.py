"""This is the target's probability, up to its sign, where the loss wants a logarithm. A very
unlikely target should cost far more than 1.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return -torch.softmax(scores, dim=0)[target_id]
