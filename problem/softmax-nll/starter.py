import torch


def softmax_nll(X: torch.Tensor, labels: torch.Tensor, W: torch.Tensor) -> dict[str, torch.Tensor]:
    """Return {"loss": ..., "grad": ...}: the summed cross-entropy and its gradient."""
    raise NotImplementedError
