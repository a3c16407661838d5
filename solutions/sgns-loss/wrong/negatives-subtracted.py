"""The negatives' terms have the right size, but they lower the loss. Every term is a cost: check
what your minus sign covers.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -F.logsigmoid(s_pos) + F.logsigmoid(-s_neg).sum()
