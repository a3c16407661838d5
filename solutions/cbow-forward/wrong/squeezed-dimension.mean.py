"""The code breaks with just one context word (C = 1) or one entry per vector (D = 1). An axis of
size 1 seems to vanish, as it does when every such axis is squeezed away. Trace your shapes for that
case.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0, keepdim=True).squeeze()
    scores = W_out @ h
    return -torch.log_softmax(scores, dim=0)[target_id]
