"""The constraints of Selective Scan."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in ("x", "delta", "A", "B", "C"):
        assert inputs[name].size, "no size may be 0"
        assert (np.abs(inputs[name]) <= 10).all(), "an entry must be within ±10"
    delta, A = inputs["delta"], inputs["A"]
    assert (delta >= 0).all(), "no entry of delta may be negative"
    assert (A < 0).all(), "every entry of A must be negative"
    total = delta.sum(1)[..., None] * A
    assert total.min() >= -300, "delta * A must add up to no less than -300 over a sequence"
