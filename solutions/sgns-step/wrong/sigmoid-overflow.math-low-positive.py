"""A score of large size overflowed an exponential, which raised OverflowError. The true gradient
is finite for every score. Think about how to get it without forming a huge number.
"""

import math

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    u_pos, u_neg = W_out[pos_id].clone(), W_out[neg_ids]
    s_pos, s_neg = float(u_pos @ v), (u_neg @ v).tolist()
    g_pos = -math.exp(-s_pos) / (1 + math.exp(-s_pos))
    g_neg = v.new_tensor([math.exp(s) / (1 + math.exp(s)) for s in s_neg])
    W_in[center_id] -= lr * (g_pos * u_pos + g_neg @ u_neg)
    W_out[pos_id] -= lr * g_pos * v
    W_out.index_add_(0, neg_ids, -lr * torch.outer(g_neg, v))
    return {"W_in": W_in, "W_out": W_out}
