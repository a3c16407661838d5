"""Adds every offset to every position, and keeps what falls inside the text."""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    offsets = torch.arange(-window, window + 1)
    i = torch.arange(len(token_ids))[:, None].expand(-1, len(offsets))
    j = i + offsets
    inside = (j >= 0) & (j < len(token_ids)) & (j != i)
    return torch.stack([token_ids[i[inside]], token_ids[j[inside]]], dim=1)
