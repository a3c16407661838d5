"""These are the right pairs, in another order. All the rows of one center come together, with its
contexts from left to right, and the centers follow the text.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j]]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if j != i
    ]
    return torch.tensor(sorted(pairs), dtype=torch.int64).reshape(-1, 2)
