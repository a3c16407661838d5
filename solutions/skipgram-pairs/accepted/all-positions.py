"""Tries every two positions and makes a tensor for each pair: slow, and fast enough."""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    rows = []
    for i in range(len(token_ids)):
        for j in range(len(token_ids)):
            if 0 < abs(i - j) <= window:
                rows.append(torch.stack([token_ids[i], token_ids[j]]))
    return torch.stack(rows) if rows else torch.empty((0, 2), dtype=torch.int64)
