import torch


def roc_auc(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Return the area under the ROC curve, as a float64 tensor with no axes."""
    raise NotImplementedError
