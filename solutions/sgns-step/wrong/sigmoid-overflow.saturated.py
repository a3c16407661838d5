"""On a score of large size the sigmoid rounded to 0 or 1 before the loss was taken, and the
gradient vanished. A badly wrong score should give the largest step. Think about working from
the scores themselves.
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
    p = torch.sigmoid(torch.cat([s_pos[None], s_neg]))
    labels = torch.zeros_like(p)
    labels[0] = 1
    loss = F.binary_cross_entropy(p, labels, reduction="sum")
    grad_in, grad_out = torch.autograd.grad(loss, (W_in, W_out))
    return {"W_in": W_in.detach() - lr * grad_in, "W_out": W_out.detach() - lr * grad_out}
