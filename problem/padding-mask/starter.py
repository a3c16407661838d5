import torch


def attention_mask(lengths: torch.Tensor, max_len: int) -> torch.Tensor:
    """Return a bool mask, True at [n, i, j] if j is neither after i nor padding in sentence n."""
    raise NotImplementedError
