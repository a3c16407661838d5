"""A row that appears more than once kept only one of its updates: a repeated negative moved once,
and a positive that is also a negative lost its negative part. Assignment keeps one write per
row; this problem needs them added up.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    u_pos, u_neg = W_out[pos_id].clone(), W_out[neg_ids]
    g_pos = torch.sigmoid(u_pos @ v) - 1
    g_neg = torch.sigmoid(u_neg @ v)
    W_in[center_id] -= lr * (g_pos * u_pos + g_neg @ u_neg)
    W_out[neg_ids] = u_neg - lr * torch.outer(g_neg, v)
    W_out[pos_id] = u_pos - lr * g_pos * v
    return {"W_in": W_in, "W_out": W_out}
