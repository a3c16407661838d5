import torch


def m2pl_e_step(
    Y: torch.Tensor, A: torch.Tensor, b: torch.Tensor, Sigma: torch.Tensor, grid: torch.Tensor
) -> dict[str, torch.Tensor]:
    """Return {"f": ..., "r": ...}: the expected people and right answers at each grid point."""
    raise NotImplementedError
