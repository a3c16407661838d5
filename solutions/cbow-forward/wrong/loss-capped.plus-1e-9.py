"""A very unlikely target costs too little: the loss stops growing, as when a score or a probability
is clipped, or a small constant is added inside a logarithm. That hides an overflow without curing
it. A target that is 800 behind the best word should cost about 800.
"""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return -torch.log(torch.softmax(scores, dim=0)[target_id] + 1e-9)
