"""A row that appears more than once was scored again after it had already moved. This is a single
step: every score comes from the values before it. Think about when your writes happen.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    grad_v = torch.zeros_like(v)
    for row, label in [(n, 0) for n in neg_ids.tolist()] + [(pos_id, 1)]:
        g = torch.sigmoid(W_out[row] @ v) - label
        grad_v += g * W_out[row]
        W_out[row] -= lr * g * v
    W_in[center_id] -= lr * grad_v
    return {"W_in": W_in, "W_out": W_out}
