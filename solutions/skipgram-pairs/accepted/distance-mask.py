"""A mask over all pairs of positions. `nonzero` lists them row by row."""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    positions = torch.arange(len(token_ids))
    distance = (positions[:, None] - positions).abs()
    return token_ids[((distance > 0) & (distance <= window)).nonzero()]
