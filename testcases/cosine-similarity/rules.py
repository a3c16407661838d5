"""The constraints of Cosine Similarity."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in "ab":
        rows = inputs[name]
        assert rows.size, f"{name} must have at least one row and one column"
        assert (np.abs(rows) <= 1e4).all(), f"each entry of {name} must be from -10,000 to 10,000"
        assert rows.any(1).all(), f"no row of {name} may be all zeros"


def unfairness(inputs: Inputs) -> str | None:
    if any((np.linalg.norm(inputs[name], axis=1) < 0.5).any() for name in "ab"):
        return "a row is shorter than 0.5, so a guard against dividing by 0 may move the result"
    return None
