"""K + 1 yes-or-no questions, with the label 1 for the positive."""

import torch
import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    scores = torch.vstack([pos_vec, neg_vecs]) @ center_vec
    labels = torch.zeros_like(scores)
    labels[0] = 1
    return F.binary_cross_entropy_with_logits(scores, labels, reduction="sum")
