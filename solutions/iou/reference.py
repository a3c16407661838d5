"""The intersection over union of every pair of boxes."""

import torch
from torch import Tensor


def area(boxes: Tensor) -> Tensor:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def box_iou(a: Tensor, b: Tensor) -> Tensor:
    area_a, area_b = area(a), area(b)
    start = torch.maximum(a[:, None, :2], b[:, :2])
    end = torch.minimum(a[:, None, 2:], b[:, 2:])
    sides = (end - start).clamp(min=0)
    intersection = sides[..., 0] * sides[..., 1]
    union = area_a[:, None] + area_b - intersection
    return intersection / union
