import torch


def ddim_step(
    x: torch.Tensor, eps: torch.Tensor, alpha_bar: torch.Tensor, alpha_bar_prev: torch.Tensor
) -> torch.Tensor:
    """Return x moved from the level alpha_bar to alpha_bar_prev, given its predicted noise eps."""
    raise NotImplementedError
