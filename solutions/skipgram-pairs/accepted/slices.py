"""Cuts out each center's contexts, on the left and then on the right."""

import torch
from torch import Tensor


def skipgram_pairs(token_ids: Tensor, window: int) -> Tensor:
    blocks = [token_ids.new_empty((0, 2))]
    for i, center in enumerate(token_ids):
        left, right = token_ids[max(0, i - window) : i], token_ids[i + 1 : i + 1 + window]
        contexts = torch.cat([left, right])
        blocks.append(torch.stack([center.expand_as(contexts), contexts], dim=1))
    return torch.cat(blocks)
