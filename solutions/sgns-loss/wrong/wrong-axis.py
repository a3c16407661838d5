"""The negatives' scores are taken along the wrong axis of `neg_vecs`. Each row is one negative, so
there should be K scores. Trace your shapes with K and D different.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, center_vec @ neg_vecs
    return -F.logsigmoid(s_pos) - F.logsigmoid(-s_neg).sum()
