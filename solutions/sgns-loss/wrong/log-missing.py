"""The terms are probabilities, where the loss wants their logarithms. A very wrong score should
cost far more than 1.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -torch.sigmoid(s_pos) - torch.sigmoid(-s_neg).sum()
