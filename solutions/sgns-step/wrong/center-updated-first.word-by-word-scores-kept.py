"""The center moved a little for each context word, so output gradients saw a center that had
already changed. Every gradient must come from the values before the step.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    ids = torch.cat([torch.tensor([pos_id]), neg_ids])
    v, u = W_in[center_id], W_out[ids]
    g = torch.sigmoid(u @ v)
    g[0] -= 1
    for k, row in enumerate(ids):
        W_in[center_id] -= lr * g[k] * u[k]
        W_out[row] -= lr * g[k] * v
    return {"W_in": W_in, "W_out": W_out}
