"""The solution whose results are the expected values."""

import torch


def row_means(x: torch.Tensor) -> torch.Tensor:
    return x.mean(dim=1)
