"""The constraints of Nearest Neighbours."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in ("X_train", "X"):
        assert inputs[name].size, f"{name} must not be empty"
        assert (np.abs(inputs[name]) <= 1000).all(), f"no entry of {name} may exceed 1000 in size"
    labels = inputs["y_train"]
    assert ((labels >= 0) & (labels <= 99)).all(), "the labels must lie from 0 to 99"
    assert 1 <= inputs["k"] <= len(labels), "k must lie from 1 to the number of training points"


def unfairness(inputs: Inputs) -> str | None:
    points, queries, k = inputs["X_train"], inputs["X"], inputs["k"]
    squared = np.sort(np.square(queries[:, None] - points).sum(2))
    # This is well above the error of |x|² + |t|² - 2 x·t in float32, or that of a small guard.
    margin = 1e-7 + 1e-5 * (np.square(queries).sum(1) + np.square(points).sum(1).max())
    if k < len(points) and (squared[:, k] - squared[:, k - 1] < margin).any():
        return "the last of the k nearest points and the next are almost equally far from a query"
    is_exact = all((each == np.clip(each.round(), -100, 100)).all() for each in (points, queries))
    if not is_exact and (squared[:, 0] < margin).any():
        return "a query is so near a training point that rounding can make their distance NaN"
    return None
