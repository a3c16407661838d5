"""A very wrong score costs too little: the loss stops growing, as when a score or a probability is
clipped, or a small constant is added inside a logarithm. That hides an overflow without curing it.
A score that is wrong by 800 should cost about 800.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    scores = torch.cat([s_pos[None], -s_neg])
    return -torch.log(torch.sigmoid(scores) + 1e-7).sum()
