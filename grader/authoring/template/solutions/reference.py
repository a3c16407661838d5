"""The solution whose results are the expected values."""

import torch


def FUNCTION_NAME(x: torch.Tensor) -> torch.Tensor:
    return x.mean(dim=1)
