"""The constraints of Intersection over Union."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for boxes in (inputs["a"], inputs["b"]):
        assert 1 <= len(boxes) <= 20, "N and M must be from 1 to 20"
        assert (np.abs(boxes) <= 1e4).all(), "a coordinate must be within ±10,000"
        sides = (boxes[:, 2:] - boxes[:, :2]).round(9)
        assert (sides >= 2).all(), "every box must be at least 2 wide and 2 high"


def unfairness(inputs: Inputs) -> str | None:
    a, b = inputs["a"][:, None], inputs["b"]
    in_line = (np.abs(a - b) < 1e-6) | (np.abs(a - np.roll(b, 2, axis=1)) < 1e-6)
    if inputs["dout"][in_line.any(-1)].any():
        return "two boxes have edges in line, so their gradient may differ unless their dout is 0"
    return None
