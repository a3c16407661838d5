"""Takes one step of torch.optim.SGD on the log-sigmoid loss, and returns the parameters."""

import torch
import torch.nn.functional as F
from torch import Tensor


def sgns_sgd_step(
    W_in: Tensor, W_out: Tensor, center_id: int, pos_id: int, neg_ids: Tensor, lr: float
) -> dict[str, Tensor]:
    W_in, W_out = torch.nn.Parameter(W_in.clone()), torch.nn.Parameter(W_out.clone())
    optimizer = torch.optim.SGD([W_in, W_out], lr=lr)
    v = W_in[center_id]
    loss = -F.logsigmoid(W_out[pos_id] @ v) - F.logsigmoid(-(W_out[neg_ids] @ v)).sum()
    loss.backward()
    optimizer.step()
    return {"W_in": W_in, "W_out": W_out}
