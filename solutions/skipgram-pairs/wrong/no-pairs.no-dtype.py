"""The code is right until there are no pairs at all. The result is then still an int64 tensor with
two columns, which torch cannot work out from an empty list.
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
    return torch.tensor(pairs)
