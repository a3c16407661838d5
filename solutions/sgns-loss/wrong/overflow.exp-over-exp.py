"""The loss is right for ordinary scores, and breaks down for large ones. On the way a sigmoid
rounds to 0 or 1, or an exponential overflows, although the loss itself is a modest number. Look for
a way that never forms that value.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    scores = torch.cat([s_pos[None], -s_neg])
    return -torch.log(scores.exp() / (1 + scores.exp())).sum()
