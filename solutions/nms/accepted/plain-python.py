"""Tests each box against those kept so far, in plain Python and with no division."""

import torch
from torch import Tensor


def clash(a: list[float], b: list[float], threshold: float) -> bool:
    width = max(0, min(a[2], b[2]) - max(a[0], b[0]))
    height = max(0, min(a[3], b[3]) - max(a[1], b[1]))
    both = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1])
    return width * height > threshold * (both - width * height)


def nms(boxes: Tensor, scores: Tensor, threshold: float) -> Tensor:
    rows, values = boxes.tolist(), scores.tolist()
    kept: list[int] = []
    for i in sorted(range(len(rows)), key=lambda i: -values[i]):
        if not any(clash(rows[i], rows[k], threshold) for k in kept):
            kept.append(i)
    return torch.LongTensor(kept)
