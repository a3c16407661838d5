"""Each result is the total of its row. A mean also depends on how long the row is."""

import torch


def row_means(x: torch.Tensor) -> torch.Tensor:
    return x.sum(dim=1)
