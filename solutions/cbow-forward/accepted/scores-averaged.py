"""Averages each context word's scores, which is the same by linearity."""

import torch
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    scores = (W_in[context_ids] @ W_out.T).mean(dim=0)
    return torch.logsumexp(scores - scores[target_id], dim=0)
