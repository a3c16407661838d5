"""The constraints of Int8 Quantisation."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    size = np.abs(inputs["w"])
    assert size.size, "no size may be 0"
    in_range = (size >= 1e-15) & (size <= 1e15)
    assert (in_range | (size == 0)).all(), "an entry must be 0, or from 1e-15 to 1e15 in size"


def unfairness(inputs: Inputs) -> str | None:
    size = np.abs(inputs["w"])
    largest = size.max(1, keepdims=True)
    steps = size / np.where(largest > 0, largest / 127, 1)
    # With a scale of 1, these halves stay exact in any order of division, even in float32.
    is_exact = (largest == 127) & np.isin(steps, [0.5, 1.5, 2.5, 3.5])
    if ((np.abs(steps % 1 - 0.5) < 1e-4) & ~is_exact).any():
        return "an entry lies so near half a step that rounding errors decide where it goes"
    return None
