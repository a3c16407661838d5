"""Torch's own layers and loss, on a batch of one."""

import torch
import torch.nn.functional as F
from torch import Tensor


def cbow_forward(context_ids: Tensor, target_id: int, W_in: Tensor, W_out: Tensor) -> Tensor:
    h = F.embedding_bag(context_ids[None], W_in, mode="mean")
    return F.cross_entropy(F.linear(h, W_out), torch.tensor([target_id]))
