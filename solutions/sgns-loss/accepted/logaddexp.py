"""Treats every context as a negative, then corrects: softplus(-s) = softplus(s) - s."""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    scores = (torch.vstack([pos_vec, neg_vecs]) * center_vec).sum(dim=1)
    return torch.logaddexp(scores, torch.zeros_like(scores)).sum() - scores[0]
