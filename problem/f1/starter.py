import torch


def macro_f1(pred: torch.Tensor, labels: torch.Tensor, n_classes: int) -> torch.Tensor:
    """Return the mean of the F1 scores of all the classes, as a tensor with no axes."""
    raise NotImplementedError
