"""A word that is in the context several times counted only once. Each time adds to the mean, and to
the number that it is divided by.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[torch.unique(context_ids)].sum(dim=0) / len(context_ids)
    scores = W_out @ h
    return -torch.log_softmax(scores, dim=0)[target_id]
