"""A vector came from the wrong matrix. The context is read from one of the two, and the candidates
are scored with the other: check which is which.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_in @ h
    return -torch.log_softmax(scores, dim=0)[target_id]
