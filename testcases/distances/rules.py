"""The constraints of Squared Distances."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in "ab":
        rows = inputs[name]
        assert rows.size, f"{name} must have at least one row and one column"
        assert (np.abs(rows) <= 1e3).all(), f"each entry of {name} must be from -1,000 to 1,000"


def unfairness(inputs: Inputs) -> str | None:
    a, b = inputs["a"], inputs["b"]
    if not (a.any(1).all() and b.any(1).all()):
        return "a point is at the origin, where a length that is squared again may have no gradient"
    squares = (a**2).sum(1)[:, None] + (b**2).sum(1)
    distances = squares - 2 * a @ b.T
    if ((distances > 1e-14 * squares) & (distances < 1e-5)).any():
        return (
            "two points are so close that a small floor on their distance would lose its gradient"
        )
    return None
