import torch


def logistic_descent(
    X: torch.Tensor, y: torch.Tensor, w: torch.Tensor, b: float, lr: float, steps: int
) -> dict[str, torch.Tensor]:
    """Return {"w": ..., "b": ..., "losses": ...} after `steps` steps of gradient descent."""
    raise NotImplementedError
