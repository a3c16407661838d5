import torch


def best_split(X: torch.Tensor, y: torch.Tensor) -> tuple[int, torch.Tensor, torch.Tensor]:
    """Return the feature, threshold and impurity of the split with the lowest Gini impurity."""
    raise NotImplementedError
