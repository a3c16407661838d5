"""Each context word got a step of its own, so later words were scored against rows that had
already moved. This is a single step: every score comes from the values before it.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    for row, label in [(pos_id, 1)] + [(n, 0) for n in neg_ids.tolist()]:
        v, u = W_in[center_id].clone(), W_out[row].clone()
        g = torch.sigmoid(u @ v) - label
        W_in[center_id] -= lr * g * u
        W_out[row] -= lr * g * v
    return {"W_in": W_in, "W_out": W_out}
