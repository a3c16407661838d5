"""The rows hold positions in the text. They should hold the ids of the tokens at those
positions.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    T = len(token_ids)
    pairs = [
        [i, j]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if j != i
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
