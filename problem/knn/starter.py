import torch


def knn_predict(
    X_train: torch.Tensor, y_train: torch.Tensor, X: torch.Tensor, k: int
) -> torch.Tensor:
    """Return, for each row of X, the commonest label among its k nearest training points."""
    raise NotImplementedError
