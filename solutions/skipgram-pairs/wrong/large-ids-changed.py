"""Large ids came back as other numbers. They passed through a dtype that cannot hold them all, such
as float32, which is torch's default for a new tensor.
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
    return torch.Tensor(pairs).long().reshape(-1, 2)
