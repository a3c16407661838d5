"""The center's gradient was built from output rows that had already moved. Every gradient must
come from the values before the step. Check what each row holds at the moment you read it.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id].clone()
    before = W_out.clone()
    grad_v = torch.zeros_like(v)
    for row, label in [(pos_id, 1)] + [(n, 0) for n in neg_ids.tolist()]:
        g = torch.sigmoid(before[row] @ v) - label
        W_out[row] -= lr * g * v
        grad_v += g * W_out[row]
    W_in[center_id] -= lr * grad_v
    return {"W_in": W_in, "W_out": W_out}
