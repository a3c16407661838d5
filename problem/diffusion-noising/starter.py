import torch


def q_sample(
    x0: torch.Tensor, t: torch.Tensor, noise: torch.Tensor, betas: torch.Tensor
) -> torch.Tensor:
    """Return each sample x0[n] as it is after the steps 0 to t[n], with the given noise."""
    raise NotImplementedError
