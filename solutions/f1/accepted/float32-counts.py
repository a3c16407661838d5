"""Divides integer counts, which gives float32, and replaces each 0 / 0 afterwards."""

from torch import Tensor


def macro_f1(pred: Tensor, labels: Tensor, n_classes: int) -> Tensor:
    hits = labels[pred == labels].bincount(minlength=n_classes)
    appearances = pred.bincount(minlength=n_classes) + labels.bincount(minlength=n_classes)
    scores = (2 * hits / appearances).nan_to_num()
    return scores.sum() / n_classes
