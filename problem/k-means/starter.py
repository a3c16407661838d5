import torch


def k_means(
    X: torch.Tensor, centroids: torch.Tensor, steps: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the centroids after that many steps, and the index of each point's nearest one."""
    raise NotImplementedError
