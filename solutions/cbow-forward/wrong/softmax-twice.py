"""The scores went through a softmax twice, so the loss hardly depends on them. Check whether the
loss function that you call expects probabilities or raw scores.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return F.cross_entropy(torch.softmax(scores, dim=0), torch.tensor(target_id))
