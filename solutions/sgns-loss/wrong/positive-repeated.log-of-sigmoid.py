"""The positive's term counted once for each negative. A single number added to a vector is added to
every entry: look at where your sum is taken.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -(torch.log(torch.sigmoid(s_pos)) + torch.log(torch.sigmoid(-s_neg))).sum()
