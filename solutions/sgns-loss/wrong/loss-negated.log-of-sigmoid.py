"""This is the log-probability, which training makes larger. The loss is what training makes
smaller, and is never below zero.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return torch.log(torch.sigmoid(s_pos)) + torch.log(torch.sigmoid(-s_neg)).sum()
