"""The whole step was divided by the number of negatives. Look at how the formulas combine the
terms: more negatives should push harder.
"""

import torch.nn.functional as F
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    W_in = W_in.clone().requires_grad_()
    W_out = W_out.clone().requires_grad_()
    s_pos = W_out[pos_id] @ W_in[center_id]
    s_neg = W_out[neg_ids] @ W_in[center_id]
    loss = -(F.logsigmoid(s_pos) + F.logsigmoid(-s_neg).sum()) / len(neg_ids)
    loss.backward()
    return {"W_in": W_in.detach() - lr * W_in.grad, "W_out": W_out.detach() - lr * W_out.grad}
