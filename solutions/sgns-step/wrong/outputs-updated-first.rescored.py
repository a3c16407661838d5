"""The output rows moved first, and the center's scores and gradient were then taken from their new
values. Every gradient must come from the values before the step.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    g_pos = torch.sigmoid(W_out[pos_id] @ v) - 1
    g_neg = torch.sigmoid(W_out[neg_ids] @ v)
    W_out[pos_id] -= lr * g_pos * v
    W_out.index_add_(0, neg_ids, -lr * torch.outer(g_neg, v))
    g_pos = torch.sigmoid(W_out[pos_id] @ v) - 1
    g_neg = torch.sigmoid(W_out[neg_ids] @ v)
    W_in[center_id] -= lr * (g_pos * W_out[pos_id] + g_neg @ W_out[neg_ids])
    return {"W_in": W_in, "W_out": W_out}
