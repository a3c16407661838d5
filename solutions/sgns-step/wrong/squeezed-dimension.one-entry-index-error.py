"""The code breaks when the vectors have just one entry (D = 1). An axis of size 1 seems to vanish,
as it does when every such axis is squeezed away. Trace your shapes for that case.
"""

import torch
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    ids = torch.cat([torch.tensor([pos_id]), neg_ids])
    v, u = W_in[center_id].clone(), W_out[ids].squeeze()
    g = torch.sigmoid((u * v).sum(dim=1))
    g[0] -= 1
    W_in[center_id] -= lr * (g @ u)
    W_out.index_add_(0, ids, -lr * torch.outer(g, v))
    return {"W_in": W_in, "W_out": W_out}
