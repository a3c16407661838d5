import torch


def m2pl_m_step(
    grid: torch.Tensor, f: torch.Tensor, r: torch.Tensor, free: torch.Tensor, lam: float
) -> dict[str, torch.Tensor]:
    """Return {"A": ..., "b": ...}: the minimiser of each item's penalised loss."""
    raise NotImplementedError
