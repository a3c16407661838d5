"""A score of large size overflowed an exponential, and the result became NaN. The true gradient is
finite for every score. Think about how to get it without forming a huge number.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    u_pos, u_neg = W_out[pos_id].clone(), W_out[neg_ids]
    e_pos, e_neg = torch.exp(u_pos @ v), torch.exp(u_neg @ v)
    g_pos = -1 / (1 + e_pos)
    g_neg = e_neg / (1 + e_neg)
    W_in[center_id] -= lr * (g_pos * u_pos + g_neg @ u_neg)
    W_out[pos_id] -= lr * g_pos * v
    W_out.index_add_(0, neg_ids, -lr * torch.outer(g_neg, v))
    return {"W_in": W_in, "W_out": W_out}
