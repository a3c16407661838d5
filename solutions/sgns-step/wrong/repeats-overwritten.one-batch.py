"""A row that appears more than once kept only one of its updates: a repeated negative moved once,
and a positive that is also a negative lost its positive part. Assignment keeps one write per
row; this problem needs them added up.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    ids = torch.cat([torch.tensor([pos_id]), neg_ids])
    v, u = W_in[center_id].clone(), W_out[ids]
    g = torch.sigmoid(u @ v)
    g[0] -= 1
    W_in[center_id] -= lr * (g @ u)
    W_out[ids] -= lr * torch.outer(g, v)
    return {"W_in": W_in, "W_out": W_out}
