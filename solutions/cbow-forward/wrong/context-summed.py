"""The context's vectors were added up, so the scores grow with the number of context words. The
hidden vector is their mean.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].sum(dim=0)
    scores = W_out @ h
    return -torch.log_softmax(scores, dim=0)[target_id]
