import torch


def info_nce(queries: torch.Tensor, keys: torch.Tensor, temperature: float = 0.1) -> torch.Tensor:
    """Return the mean loss of each query at picking its own key, as a tensor with no axes."""
    raise NotImplementedError
