"""The constraints of Z-Scores."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x = inputs["x"]
    assert x.size, "x must have at least one row and one column"
    assert (np.abs(x) <= 1e4).all(), "each entry of x must be from -10,000 to 10,000"
    assert 1e-10 <= inputs["eps"] <= 100, "eps must be from 1e-10 to 100"


def unfairness(inputs: Inputs) -> str | None:
    x = inputs["x"]
    offset = (np.abs(x.mean(0)) / np.sqrt(x.var(0) + inputs["eps"])).max()
    rounding = abs(len(x) * float(np.float32(1 / len(x))) - 1)  # of 1 / N as a float32 constant
    if offset > 1e3 or offset * rounding > 4e-7:
        return "a column is so far from 0, for its spread, that rounding may move its z-scores"
    return None
