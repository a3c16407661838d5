import torch


def subsample_keep_probs(counts: torch.Tensor, t: float = 1e-5) -> torch.Tensor:
    """Return, for each word, the probability that one of its tokens is kept."""
    raise NotImplementedError
