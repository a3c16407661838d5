import torch


def skipgram_pairs(token_ids: torch.Tensor, window: int) -> torch.Tensor:
    """Return every [center, context] pair, as an int64 tensor of shape (N, 2)."""
    raise NotImplementedError
