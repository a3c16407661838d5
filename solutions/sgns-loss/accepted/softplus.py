"""`F.softplus`, which turns linear above 20."""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return F.softplus(-s_pos) + F.softplus(s_neg).sum()
