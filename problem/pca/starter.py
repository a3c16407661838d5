import torch


def pca(X: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Return the first k components (k, D), their variances (k,) and the scores (N, k)."""
    raise NotImplementedError
