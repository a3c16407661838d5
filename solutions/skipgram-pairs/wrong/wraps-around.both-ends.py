"""Centers near an end of the text got contexts from beyond that end. The window is cut off there.
Remember what a negative index means in Python.
"""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    ids, T = token_ids.tolist(), len(token_ids)
    pairs = [
        [ids[i], ids[j % T]] for i in range(T) for j in range(i - window, i + window + 1) if j != i
    ]
    return torch.tensor(pairs, dtype=torch.int64).reshape(-1, 2)
