"""The loss is just the target's score, negated: the other words play no part in it. Check whether
the loss function that you call expects raw scores or log-probabilities.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = W_in[context_ids].mean(dim=0)
    scores = W_out @ h
    return F.nll_loss(scores, torch.tensor(target_id))
