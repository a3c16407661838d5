"""Greedy non-maximum suppression."""

import torch
from torch import Tensor


def nms(boxes: Tensor, scores: Tensor, threshold: float) -> Tensor:
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(dim=1)
    waiting = scores.argsort(descending=True)
    kept = []
    while len(waiting):
        best, rest = waiting[0], waiting[1:]
        kept.append(int(best))
        start = torch.maximum(boxes[best, :2], boxes[rest, :2])
        end = torch.minimum(boxes[best, 2:], boxes[rest, 2:])
        intersection = (end - start).clamp(min=0).prod(dim=1)
        iou = intersection / (areas[best] + areas[rest] - intersection)
        waiting = rest[iou <= threshold]
    return torch.tensor(kept, dtype=torch.int64)
