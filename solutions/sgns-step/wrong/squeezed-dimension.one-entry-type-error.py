"""The code breaks when the vectors have just one entry (D = 1). An axis of size 1 seems to vanish,
as it does when every such axis is squeezed away. Trace your shapes for that case.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    v = W_in[[center_id]].squeeze()
    before = W_out.clone()
    grad_v = v.new_zeros(len(v))
    for row, label in [(pos_id, 1)] + [(n, 0) for n in neg_ids.tolist()]:
        g = torch.sigmoid(before[row] @ v) - label
        grad_v += g * before[row]
        W_out[row] -= lr * g * v
    W_in[center_id] -= lr * grad_v
    return {"W_in": W_in, "W_out": W_out}
