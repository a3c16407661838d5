"""Each row has its context first and its center second. It should be the other way round."""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[j], ids[i]]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
        if j != i
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
