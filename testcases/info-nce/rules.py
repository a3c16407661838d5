"""The constraints of InfoNCE."""

import numpy as np

from grader.generating import Floats, Inputs


def lengths(inputs: Inputs) -> Floats:
    return np.asarray(np.linalg.norm([inputs["queries"], inputs["keys"]], axis=2))


def validate(inputs: Inputs) -> None:
    assert min(inputs["queries"].shape) >= 2, "there must be at least two pairs and two features"
    each = lengths(inputs)
    assert ((each >= 0.1) & (each <= 1e4)).all(), "each row's length must be from 0.1 to 10,000"
    assert 0.01 <= inputs["temperature"] <= 10, "temperature must be from 0.01 to 10"


def unfairness(inputs: Inputs) -> str | None:
    if lengths(inputs).min() < max(0.3, 0.06 / inputs["temperature"]):
        return "a row is so short, for this temperature, that a guard of 1e-8 moves the gradient"
    return None
