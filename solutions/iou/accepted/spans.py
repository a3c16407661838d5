"""Two intervals overlap by the sum of their lengths, less the length that they span together."""

import torch
from torch import Tensor


def box_iou(a: Tensor, b: Tensor) -> Tensor:
    pairs = torch.stack(torch.broadcast_tensors(a[:, None], b[None]))
    low, high = pairs.chunk(2, dim=-1)
    sizes = high - low
    overlap = sizes.sum(0) - (high.amax(0) - low.amin(0))
    inter = torch.where(overlap > 0, overlap, 0).prod(-1)
    return inter / (sizes.prod(-1).sum(0) - inter).clamp(min=1e-8)
