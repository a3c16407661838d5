"""The constraints of Cox Partial Likelihood."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    risk, time = inputs["risk"], inputs["time"]
    assert 1 <= len(risk) <= 1000, "there must be from 1 to 1000 subjects"
    assert (np.abs(risk) <= 10).all(), "each risk must lie from -10 to 10"
    assert ((time > 0) & (time <= 1e6)).all(), "each time must be above 0, and at most 1e6"


def unfairness(inputs: Inputs) -> str | None:
    distinct = np.unique(inputs["time"])
    if (np.diff(distinct) < 1e-6 + 2e-5 * distinct[1:]).any():
        return "two times are so close that float32, or isclose, could take them for a tie"
    return None
