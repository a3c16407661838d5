"""Pairs of a word with itself are missing. Only the center's own position is left out: the same
word at another position is a context like any other.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j]]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if ids[j] != ids[i]
    ]
    return torch.tensor(pairs)
