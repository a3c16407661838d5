"""A vector for each coordinate, an early exit, and a guard in the denominator."""

import torch
from torch import Tensor


def nms(boxes: Tensor, scores: Tensor, threshold: float) -> Tensor:
    x1, y1, x2, y2 = boxes.unbind(1)
    areas = (x2 - x1) * (y2 - y1)
    order = torch.sort(scores, descending=True).indices
    keep = []
    while order.numel() > 0:
        i = order[0]
        keep.append(i.item())
        if order.numel() == 1:
            break
        others = order[1:]
        left, top = torch.max(x1[i], x1[others]), torch.max(y1[i], y1[others])
        right, bottom = torch.min(x2[i], x2[others]), torch.min(y2[i], y2[others])
        w, h = (right - left).clamp(min=0), (bottom - top).clamp(min=0)
        inter = w * h
        union = areas[i] + areas[others] - inter
        iou = inter / (union + 1e-6)
        order = order[torch.where(iou <= threshold)[0] + 1]
    return torch.tensor(keep).long()
