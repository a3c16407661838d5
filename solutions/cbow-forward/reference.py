"""The loss of one example of the continuous bag of words."""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    # log_softmax never forms the probability, which would round to 0 for an unlikely target.
    return -torch.log_softmax(scores, dim=0)[target_id]
