"""On a large score a sigmoid rounded to exactly 0 or 1, and a logarithm of zero made the gradient
NaN. The true gradient is finite. Think about how to avoid that intermediate value.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    W_in = W_in.clone().requires_grad_()
    W_out = W_out.clone().requires_grad_()
    s_pos = W_out[pos_id] @ W_in[center_id]
    s_neg = W_out[neg_ids] @ W_in[center_id]
    loss = -torch.sigmoid(s_pos).log() - (1 - torch.sigmoid(s_neg)).log().sum()
    grad_in, grad_out = torch.autograd.grad(loss, (W_in, W_out))
    return {"W_in": W_in.detach() - lr * grad_in, "W_out": W_out.detach() - lr * grad_out}
