"""Sorts the boxes, finds every IoU at once in float32, and then crosses boxes off a mask."""

import torch
from torch import Tensor


def nms(boxes: Tensor, scores: Tensor, threshold: float) -> Tensor:
    order = scores.argsort().flip(0)
    ranked = boxes[order]
    low, high = ranked[:, :2], ranked[:, 2:]
    area = (high - low).prod(1)
    inter = (high[:, None].minimum(high) - low[:, None].maximum(low)).relu().prod(2)
    ious = (inter / (area[:, None] + area - inter)).float()
    alive = torch.ones(len(boxes), dtype=torch.bool)
    for i in range(len(boxes)):
        if alive[i]:
            alive[i + 1 :] &= ~(ious[i, i + 1 :] > threshold)
    return order[alive]
