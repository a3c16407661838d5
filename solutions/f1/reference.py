"""The F1 score of each class, from its counts, and their plain mean."""

import torch.nn.functional as F
from torch import Tensor


def macro_f1(pred: Tensor, labels: Tensor, n_classes: int) -> Tensor:
    predicted = F.one_hot(pred, n_classes).double()
    actual = F.one_hot(labels, n_classes).double()
    tp = (predicted * actual).sum(0)
    fp = predicted.sum(0) - tp
    fn = actual.sum(0) - tp
    scores = 2 * tp / (2 * tp + fp + fn).clamp(min=1)
    return scores.mean()
