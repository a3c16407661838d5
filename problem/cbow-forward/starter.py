import torch


def cbow_forward(
    context_ids: torch.Tensor, target_id: int, W_in: torch.Tensor, W_out: torch.Tensor
) -> torch.Tensor:
    """Return the loss of predicting the target from its context, as a 0-d tensor."""
    raise NotImplementedError
