"""The constraints of Focal Loss."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    logits = inputs["logits"]
    assert logits.ndim and logits.size, "logits must have an axis, and no size of 0"
    assert (np.abs(logits) <= 20).all(), "each logit must be at most 20 in size"
    assert np.isin(inputs["targets"], (0, 1)).all(), "each target must be 0 or 1"
    assert 0 <= inputs["alpha"] <= 1, "alpha must be from 0 to 1"
    assert 0 <= inputs["gamma"] <= 10, "gamma must be from 0 to 10"


def unfairness(inputs: Inputs) -> str | None:
    # The loss is smooth there, but the usual stable form of the cross-entropy has corners.
    if (inputs["logits"] == 0).any():
        return "a logit is 0, where the gradients of clamp and abs are a matter of convention"
    return None
