"""Brings each row into the range from -1 to 1 first, and stretches it in float32."""

import torch
from torch import Tensor


def quantize_int8(w: Tensor) -> tuple[Tensor, Tensor]:
    top = torch.linalg.vector_norm(w, ord=torch.inf, dim=1)
    unit = torch.nan_to_num(w / top[:, None]).float()
    return (unit * 127).round().to(torch.int8), top * torch.tensor(1 / 127) + (top == 0).float()
