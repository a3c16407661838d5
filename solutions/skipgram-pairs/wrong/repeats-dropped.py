"""A pair that comes up several times was listed only once. Each time is one more
training example.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        (ids[i], ids[j])
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if j != i
    ]
    return torch.tensor(list(dict.fromkeys(pairs)), dtype=torch.int64).reshape(-1, 2)
