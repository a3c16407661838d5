import torch


def ridge_regression(
    X: torch.Tensor, y: torch.Tensor, lam: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the weights w and the bias b of the best fit, where only w is penalised."""
    raise NotImplementedError
