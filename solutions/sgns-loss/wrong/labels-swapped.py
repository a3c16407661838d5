"""The loss rewards a low score for the positive and high scores for the negatives, which is the
wrong way round. The statement's two formulas have opposite signs inside: check that you did not mix
them.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    return -F.logsigmoid(-s_pos) - F.logsigmoid(s_neg).sum()
