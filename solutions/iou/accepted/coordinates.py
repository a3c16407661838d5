"""A matrix for each of the four edges, and a guard in the denominator."""

import torch
from torch import Tensor


def box_iou(a: Tensor, b: Tensor) -> Tensor:
    x1 = torch.max(a[:, 0].unsqueeze(1), b[:, 0].unsqueeze(0))
    y1 = torch.max(a[:, 1].unsqueeze(1), b[:, 1].unsqueeze(0))
    x2 = torch.min(a[:, 2].unsqueeze(1), b[:, 2].unsqueeze(0))
    y2 = torch.min(a[:, 3].unsqueeze(1), b[:, 3].unsqueeze(0))
    w, h = torch.relu(x2 - x1), torch.relu(y2 - y1)
    inter = w * h
    area_a = (a[:, 2] - a[:, 0]) * (a[:, 3] - a[:, 1])
    area_b = (b[:, 2] - b[:, 0]) * (b[:, 3] - b[:, 1])
    union = area_a.unsqueeze(1) + area_b.unsqueeze(0) - inter
    return inter / (union + 1e-6)
