"""A mean or a product runs along the wrong axis, which fails unless two sizes happen to be equal.
Trace your shapes with C, V and D all different: the mean has D entries, and there are V scores.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = h @ W_out
    return -torch.log_softmax(scores, dim=0)[target_id]
