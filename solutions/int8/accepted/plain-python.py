"""One row at a time, with Python's own `round`, which also sends a half to the even number."""

import torch
from torch import Tensor


def quantize_int8(w: Tensor) -> tuple[Tensor, Tensor]:
    rows, scales = [], []
    for row in w.tolist():
        scale = max(map(abs, row)) / 127 or 1.0
        rows.append([round(entry / scale) for entry in row])
        scales.append(scale)
    return torch.tensor(rows, dtype=torch.int8), torch.tensor(scales, dtype=torch.float64)
