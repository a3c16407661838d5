import torch


def roc_auc(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Return the area under the ROC curve, as a tensor with no axes."""
    raise NotImplementedError
