"""The constraints of Linear Attention."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in "QKV":
        assert inputs[name].size, "no size may be 0"
        assert (np.abs(inputs[name]) <= 10).all(), "an entry must be within ±10"


def unfairness(inputs: Inputs) -> str | None:
    if not (inputs["Q"].all() and inputs["K"].all()):
        return "an entry is 0, where autograd's slope depends on how the feature map is written"
    return None
