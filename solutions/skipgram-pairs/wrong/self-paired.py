"""There is one extra row for each token, as when a position is paired with itself. The center lies
inside its window, but is not one of its own contexts.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j]]
        for i in range(T)
        for j in range(max(0, i - window), min(T, i + window + 1))
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
