"""The cost was taken of each coordinate's product apart. A score is a dot product: one number for a
whole context.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    return F.softplus(-pos_vec * center_vec).sum() + F.softplus(neg_vecs * center_vec).sum()
