"""Gathers the four neighbours of every new pixel, with positions in float32."""

import torch
from torch import Tensor


def resize_bilinear(x: Tensor, height: int, width: int) -> Tensor:
    _, _, H, W = x.shape
    scale_y, scale_x = H / height, W / width
    ys = (torch.arange(height).float() + 0.5) * scale_y - 0.5
    xs = (torch.arange(width).float() + 0.5) * scale_x - 0.5
    ys, xs = ys.clamp(0, H - 1), xs.clamp(0, W - 1)
    y0, x0 = ys.floor().long(), xs.floor().long()
    y1, x1 = (y0 + 1).clamp(max=H - 1), (x0 + 1).clamp(max=W - 1)
    wy, wx = (ys - y0).view(-1, 1), (xs - x0).view(1, -1)
    top_left, top_right = x[:, :, y0[:, None], x0], x[:, :, y0[:, None], x1]
    bottom_left, bottom_right = x[:, :, y1[:, None], x0], x[:, :, y1[:, None], x1]
    top = top_left * (1 - wx) + top_right * wx
    bottom = bottom_left * (1 - wx) + bottom_right * wx
    return top * (1 - wy) + bottom * wy
