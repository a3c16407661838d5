"""Takes a weighted sum as a matrix product, with float32 weights."""

import torch
from torch import Tensor


def masked_mean(x: Tensor, lengths: Tensor) -> Tensor:
    mask = (torch.arange(x.shape[1]) < lengths[:, None]).float()
    weights = mask / mask.sum(1, keepdim=True)
    return torch.bmm(weights[:, None], x).squeeze(1)
