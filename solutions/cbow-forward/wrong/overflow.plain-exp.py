"""The loss is right for ordinary scores, and breaks down for large ones. On the way an exponential
overflows, or the target's probability rounds to 0, although the loss itself is a modest number.
Look for a way that never forms that value.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return -torch.log(scores[target_id].exp() / scores.exp().sum())
