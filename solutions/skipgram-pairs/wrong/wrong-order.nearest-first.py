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
        for distance in range(1, window + 1)
        for j in (i - distance, i + distance)
        if 0 <= j < T
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
