"""The constraints of Huber Loss."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    pred, target = inputs["pred"], inputs["target"]
    assert pred.ndim and pred.size, "pred must have an axis, and no size of 0"
    assert (np.abs([pred, target]) <= 1e4).all(), "each entry must be at most 10,000 in size"
    assert 1e-3 <= inputs["delta"] <= 1e3, "delta must be from 0.001 to 1,000"


def unfairness(inputs: Inputs) -> str | None:
    # The loss is smooth there, but it may be built from clamps, whose slopes at a corner vary.
    if np.isclose(np.abs(inputs["pred"] - inputs["target"]), inputs["delta"], 1e-5, 0).any():
        return "an error lies where the two pieces meet, so autograd may count both or neither"
    return None
