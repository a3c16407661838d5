import torch


def FUNCTION_NAME(x: torch.Tensor) -> torch.Tensor:
    raise NotImplementedError
