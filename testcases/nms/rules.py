"""The constraints of Non-Maximum Suppression."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    boxes, scores = inputs["boxes"], inputs["scores"]
    for each in (boxes, scores):
        assert (np.abs(each) <= 1e4).all(), "a coordinate or a score must be within ±10,000"
    sides = (boxes[:, 2:] - boxes[:, :2]).round(9)
    assert (sides >= 2).all(), "every box must be at least 2 wide and 2 high"
    assert len(np.unique(scores)) == len(scores), "no two scores may be equal"
    assert 0 <= inputs["threshold"] <= 1, "threshold must be from 0 to 1"


def unfairness(inputs: Inputs) -> str | None:
    boxes, threshold = inputs["boxes"], inputs["threshold"]
    if not (boxes % 1).any() and threshold in (0, 0.25, 0.5, 0.75, 1):
        return None  # The arithmetic is exact.
    a, b = boxes[np.stack(np.triu_indices(len(boxes), 1))]
    shared = (np.minimum(a, b)[:, 2:] - np.maximum(a, b)[:, :2]).clip(0).prod(1)
    both = (a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1)
    if (np.abs(shared / (both - shared) - threshold) < 1e-5)[shared > 0].any():
        return "an IoU is so near the threshold that rounding decides which side it is on"
    return None
