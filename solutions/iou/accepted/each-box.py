"""One box of a at a time, with a float32 mask for the boxes that it meets."""

import torch
from torch import Tensor


def box_iou(a: Tensor, b: Tensor) -> Tensor:
    rows = []
    for box in a:
        extent = b[:, 2:].clamp(max=box[2:]) - b[:, :2].clamp(min=box[:2])
        shared = extent.prod(1) * (extent > 0).all(1).float()
        both = (box[2:] - box[:2]).prod() + (b[:, 2:] - b[:, :2]).prod(1)
        rows.append(shared / (both - shared))
    return torch.stack(rows)
