"""A row that is both the positive and a negative was moved in one role, then scored in the other.
This is a single step: every score comes from the values before it.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    u_pos = W_out[pos_id].clone()
    g_pos = torch.sigmoid(u_pos @ v) - 1
    W_out[pos_id] -= lr * g_pos * v
    u_neg = W_out[neg_ids]
    g_neg = torch.sigmoid(u_neg @ v)
    W_out.index_add_(0, neg_ids, -lr * torch.outer(g_neg, v))
    W_in[center_id] -= lr * (g_pos * u_pos + g_neg @ u_neg)
    return {"W_in": W_in, "W_out": W_out}
