"""Reads the counts from a confusion matrix, and guards each division with an epsilon."""

import torch
from torch import Tensor


def macro_f1(pred: Tensor, labels: Tensor, n_classes: int) -> Tensor:
    cells = torch.bincount(labels * n_classes + pred, minlength=n_classes**2)
    confusion = cells.reshape(n_classes, n_classes).double()
    tp = confusion.diag()
    precision = tp / (confusion.sum(0) + 1e-8)
    recall = tp / (confusion.sum(1) + 1e-8)
    f1 = 2 * precision * recall / (precision + recall + 1e-8)
    return f1.mean()
