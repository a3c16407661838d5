"""The constraints of the Softmax NLL, and the check that names a loss with a ceiling."""

from typing import Any

import numpy as np

Inputs = dict[str, Any]


def validate(inputs: Inputs) -> None:
    X, labels, W = inputs["X"], inputs["labels"], inputs["W"]
    assert X.size and W.size, "N, D and C must be at least 1"
    assert np.isfinite(X).all() and np.isfinite(W).all(), "X and W must be finite"
    assert labels.min() >= 0 and labels.max() < len(W), "every label must be from 0 to C - 1"
    reason = unfairness(inputs)
    assert not reason, reason


def unfairness(inputs: Inputs) -> str | None:
    """Why right solutions could differ here by more than the tolerance, if they could."""
    X, W = np.abs(inputs["X"]), np.abs(inputs["W"])
    with np.errstate(all="ignore"):
        # A score's rounding error grows with its terms, and a feature carries it to the gradient.
        # The rows' errors are independent, so they add as squares.
        errors = (1 + (X @ W.T).max(axis=1)) * np.maximum(1, X.max(axis=1))
        condition = np.linalg.norm(errors)
    if not condition <= 2e4:
        return "the values are so large that rounding alone could exceed the tolerance"
    return None


def check(inputs: Inputs, expected: Inputs, actual: Inputs) -> tuple[str, str] | None:
    # A ceiling can have any height, so no list of wrong solutions has them all.
    true, found = expected["loss"], actual["loss"]
    if true > 10 * len(inputs["X"]) and 0 < found < 0.999 * true:
        return "loss-capped", "A label with a very low score costs less than it should."
    return None
