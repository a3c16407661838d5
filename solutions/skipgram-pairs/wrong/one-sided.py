"""There are only half as many rows as there should be, as when contexts come from one side of the
center. Two tokens within reach give two rows: each takes a turn as the center.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [[ids[i], ids[j]] for i in range(T) for j in range(i + 1, min(T, i + window + 1))]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
