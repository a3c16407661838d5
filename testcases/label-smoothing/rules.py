"""The constraints of Label Smoothing."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    logits, targets = inputs["logits"], inputs["targets"]
    assert len(logits) and logits.shape[1] >= 2, "there must be a row, and at least two classes"
    assert (np.abs(logits) <= 100).all(), "each logit must be at most 100 in size"
    assert ((targets >= 0) & (targets < logits.shape[1])).all(), "a target must be from 0 to C - 1"
    assert 0 <= inputs["smoothing"] <= 1, "smoothing must be from 0 to 1"


def unfairness(inputs: Inputs) -> str | None:
    logits, smoothing = inputs["logits"], inputs["smoothing"]
    n_classes = logits.shape[1]
    q = (1 - smoothing) * np.eye(n_classes)[inputs["targets"]] + smoothing / n_classes
    costs = np.logaddexp.reduce(logits, 1) - (q * logits).sum(1)
    if (q * np.abs(logits)).sum() > 4 * (1 + costs).sum():
        return "the logits are so much larger than the loss that a float32 target could move it"
    return None
