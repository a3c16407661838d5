"""The step size was always 0.001, whatever lr was. That is the rate of an optimizer that is given
none. Check that the learning rate reaches every update.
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
    W_in[center_id] -= 0.001 * (g_pos * u_pos + g_neg @ u_neg)
    W_out[pos_id] -= 0.001 * g_pos * v
    W_out.index_add_(0, neg_ids, -0.001 * torch.outer(g_neg, v))
    return {"W_in": W_in, "W_out": W_out}
