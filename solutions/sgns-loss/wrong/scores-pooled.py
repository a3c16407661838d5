"""The negatives' scores were merged into one before their cost was taken. Each negative is a
question of its own, so a low score cannot make up for a high one.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -F.logsigmoid(s_pos) - F.logsigmoid(-s_neg.sum())
