"""The loss is too small once there are several terms, as when they are averaged. Each negative adds
a whole term of its own. Torch's loss functions take the mean unless told otherwise.
"""

import torch
from torch import Tensor


def sgns_loss(center_vec: Tensor, pos_vec: Tensor, neg_vecs: Tensor) -> Tensor:
    s_pos, s_neg = pos_vec @ center_vec, neg_vecs @ center_vec
    scores = torch.cat([s_pos[None], -s_neg])
    return -torch.log(torch.sigmoid(scores)).mean()
