"""One SGD step of skip-gram with negative sampling."""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v, u_pos, u_neg = W_in[center_id], W_out[pos_id], W_out[neg_ids]

    # The loss's derivative with respect to each score.
    g_pos = torch.sigmoid(u_pos @ v) - 1
    g_neg = torch.sigmoid(u_neg @ v)

    grad_in, grad_out = torch.zeros_like(W_in), torch.zeros_like(W_out)
    grad_in[center_id] = g_pos * u_pos + g_neg @ u_neg
    grad_out[pos_id] = g_pos * v
    grad_out.index_add_(0, neg_ids, torch.outer(g_neg, v))  # a row named twice gets both terms

    return {"W_in": W_in - lr * grad_in, "W_out": W_out - lr * grad_out}
