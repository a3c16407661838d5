"""The positive is treated like a negative: a high score raises its cost. The model should say yes
to it.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -torch.log(torch.sigmoid(-s_pos)) - torch.log(torch.sigmoid(-s_neg)).sum()
