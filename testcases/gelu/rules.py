"""The constraints of GELU."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x = inputs["x"]
    assert x.ndim and x.size, "x must have an axis, and no size of 0"
    assert (np.abs(x) <= 20).all(), "each entry must be at most 20 in size"
