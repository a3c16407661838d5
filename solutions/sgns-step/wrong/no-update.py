"""Both matrices came back unchanged. Do your updates reach the tensors that you return, or only
copies and local names?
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
    u_pos = u_pos - lr * g_pos * v
    u_neg = u_neg - lr * torch.outer(g_neg, v)
    v = v - lr * (g_pos * W_out[pos_id] + g_neg @ W_out[neg_ids])
    return {"W_in": W_in, "W_out": W_out}
