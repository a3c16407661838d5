"""Where the positive is also a negative, it counted only as a negative, for its own row and for
the center. A word in both roles contributes in both.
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
    if pos_id in neg_ids:
        g_pos = torch.zeros_like(g_pos)
    W_in[center_id] -= lr * (g_pos * u_pos + g_neg @ u_neg)
    W_out[pos_id] -= lr * g_pos * v
    W_out.index_add_(0, neg_ids, -lr * torch.outer(g_neg, v))
    return {"W_in": W_in, "W_out": W_out}
