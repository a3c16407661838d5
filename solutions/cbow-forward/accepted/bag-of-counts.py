"""The context as a vector of counts, and the loss through `logsumexp`."""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    bag = torch.bincount(context_ids, minlength=len(W_in)).double() / len(context_ids)
    scores = W_out @ (bag @ W_in)
    return torch.logsumexp(scores, dim=0) - scores[target_id]
