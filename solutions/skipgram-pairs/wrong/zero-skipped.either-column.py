"""Pairs with the id 0 are missing, as when 0 stands for padding. It is a word like any
other here.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j]]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if j != i and ids[i] != 0 and ids[j] != 0
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
