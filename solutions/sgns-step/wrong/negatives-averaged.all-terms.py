"""The whole step was too small by a factor of K + 1, as when a loss takes the mean over the
positive and the negatives. Look at how the formulas combine the terms: more negatives should
push harder.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    ids = torch.cat([torch.tensor([pos_id]), neg_ids])
    v, u = W_in[center_id].clone(), W_out[ids]
    g = torch.sigmoid(u @ v)
    g[0] -= 1
    g /= len(ids)
    W_in[center_id] -= lr * (g @ u)
    W_out.index_add_(0, ids, -lr * torch.outer(g, v))
    return {"W_in": W_in, "W_out": W_out}
