import torch


def noise_distribution(counts: torch.Tensor, alpha: float = 0.75) -> torch.Tensor:
    """Return, for each word, the probability that it is drawn as a negative."""
    raise NotImplementedError
