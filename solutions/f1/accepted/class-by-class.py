"""Works out each class's precision and recall as Python floats."""

import torch
from torch import Tensor


def macro_f1(pred: Tensor, labels: Tensor, n_classes: int) -> Tensor:
    scores = []
    for c in range(n_classes):
        tp = ((pred == c) & (labels == c)).sum().item()
        fp = ((pred == c) & (labels != c)).sum().item()
        fn = ((pred != c) & (labels == c)).sum().item()
        precision = tp / (tp + fp) if tp + fp else 0.0
        recall = tp / (tp + fn) if tp + fn else 0.0
        scores.append(2 * precision * recall / (precision + recall) if tp else 0.0)
    return torch.tensor(sum(scores) / n_classes, dtype=torch.float64)
