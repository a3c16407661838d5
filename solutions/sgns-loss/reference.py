"""The loss of one example of skip-gram with negative sampling."""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    # logsigmoid never forms the sigmoid, which would round to 0 for a very wrong score.
    return -F.logsigmoid(s_pos) - F.logsigmoid(-s_neg).sum()
