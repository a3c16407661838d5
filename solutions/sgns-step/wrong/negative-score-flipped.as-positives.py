"""The negatives were treated like positives, so they were pulled towards the center. Check the
sign of a negative's score in the loss, and the coefficient that follows from it.
"""

import torch
import torch.nn.functional as F
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    W_in = W_in.clone().requires_grad_()
    W_out = W_out.clone().requires_grad_()
    s_pos = W_out[pos_id] @ W_in[center_id]
    s_neg = W_out[neg_ids] @ W_in[center_id]
    loss = -F.logsigmoid(s_pos) - F.logsigmoid(s_neg).sum()
    grad_in, grad_out = torch.autograd.grad(loss, (W_in, W_out))
    return {"W_in": W_in.detach() - lr * grad_in, "W_out": W_out.detach() - lr * grad_out}
