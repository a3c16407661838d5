"""Contexts at the far edge of the window are missing, on one side or both. A token exactly `window`
positions away still counts, to the left and to the right.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j]]
        for i in range(T)
        for j in range(max(0, i - window + 1), min(T, i + window))
        if j != i
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
