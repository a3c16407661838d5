import torch


def gaussian_kl(mu: torch.Tensor, logvar: torch.Tensor) -> torch.Tensor:
    """Return the KL divergence to the standard normal, summed over D and averaged over N."""
    raise NotImplementedError
