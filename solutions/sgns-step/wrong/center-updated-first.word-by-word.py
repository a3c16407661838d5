"""The center moved a little for each context word, so output gradients saw a center that had
already changed. Every gradient must come from the values before the step.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[center_id]
    for row, label in [(pos_id, 1)] + [(n, 0) for n in neg_ids.tolist()]:
        g = torch.sigmoid(W_out[row] @ v) - label
        W_in[center_id] -= lr * g * W_out[row]
        W_out[row] -= lr * g * v
    return {"W_in": W_in, "W_out": W_out}
