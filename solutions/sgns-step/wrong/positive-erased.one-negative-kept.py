"""Where the positive is also a negative, its row got only the negative's update: one write
replaced the other. That row needs both contributions.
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
    W_out[pos_id] -= lr * g_pos * v
    for row, g in zip(neg_ids.tolist(), g_neg, strict=True):
        start = u_pos if row == pos_id else W_out[row]
        W_out[row] = start - lr * g * v
    return {"W_in": W_in, "W_out": W_out}
