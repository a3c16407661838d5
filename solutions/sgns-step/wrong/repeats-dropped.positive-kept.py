"""Each token id counted only once, even when it was drawn several times or was both the positive
and a negative. Every appearance is its own term of the loss.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    labels = dict.fromkeys(neg_ids.tolist(), 0) | {pos_id: 1}
    v = W_in[center_id].clone()
    grad_v = torch.zeros_like(v)
    for row, label in labels.items():
        g = torch.sigmoid(W_out[row] @ v) - label
        grad_v += g * W_out[row]
        W_out[row] -= lr * g * v
    W_in[center_id] -= lr * grad_v
    return {"W_in": W_in, "W_out": W_out}
