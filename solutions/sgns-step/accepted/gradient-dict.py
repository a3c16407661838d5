"""A loop that totals the output gradients per token id, then applies them."""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id]
    grad_v = torch.zeros_like(v)
    grads: dict[int, Tensor] = {}
    for row, label in [(pos_id, 1)] + [(n, 0) for n in neg_ids.tolist()]:
        g = torch.sigmoid(torch.dot(W_out[row], v)) - label
        grad_v += g * W_out[row]
        grads[row] = grads.get(row, 0) + g * v

    new_in, new_out = W_in.clone(), W_out.clone()
    new_in[center_id] -= lr * grad_v
    for row, grad in grads.items():
        new_out[row] -= lr * grad
    return {"W_in": new_in, "W_out": new_out}
