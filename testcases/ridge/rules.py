"""The constraints of Ridge Regression."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in ("X", "y"):
        assert inputs[name].size, f"{name} must not be empty"
        assert (np.abs(inputs[name]) <= 1e4).all(), f"no entry of {name} may exceed 1e4 in size"
    assert 1e-3 <= inputs["lam"] <= 1e4, "lam must lie from 1e-3 to 1e4"


def unfairness(inputs: Inputs) -> str | None:
    """Bound the errors of the least exact honest method: a column of ones, and an inverse."""
    X, y = inputs["X"], inputs["y"]
    design = np.column_stack([X, np.ones(len(X))])
    penalty = np.diag([inputs["lam"]] * X.shape[1] + [0])
    matrix = design.T @ design + penalty
    if np.linalg.cond(matrix) > 1e7:
        return "the equations are ill conditioned"
    inverse = np.linalg.inv(matrix)
    fit = inverse @ design.T @ y
    allowed = 1e-7 * (1 + np.abs(fit))  # a tenth of the tolerance
    terms = np.abs(matrix) @ np.abs(fit) + np.abs(design.T) @ np.abs(y)
    if (1e-14 * np.abs(inverse) @ terms > allowed).any():
        return "a small part of the result is the difference of large numbers"
    if (7e-8 * np.abs(inverse @ penalty @ fit) > allowed).any():
        return "rounding lam to float32 moves the result"
    return None
