"""Pairs near an end of the text are missing. The first and last tokens are centers and contexts
like any others, with a window that is cut short. Check your bounds there, and any slice that could
start below zero.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids = token_ids.tolist()
    pairs = [
        [center, context]
        for i, center in enumerate(ids)
        for context in ids[i - window : i] + ids[i + 1 : i + window + 1]
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
