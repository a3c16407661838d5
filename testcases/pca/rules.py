"""The constraints of Principal Component Analysis, and what makes a result right."""

from functools import partial
from typing import Any

import numpy as np

from grader.generating import Floats, Inputs

close = partial(np.allclose, atol=1e-6, rtol=1e-6)


def validate(inputs: Inputs) -> None:
    (N, D), k = inputs["X"].shape, inputs["k"]
    assert N >= 2 and D >= 2, "X must have at least two rows and two columns"
    assert (np.abs(inputs["X"]) <= 1e4).all(), "no entry of X may exceed 1e4 in size"
    assert 1 <= k <= min(D, N - 1), "k must be at least 1, and at most both D and N - 1"


def unfairness(inputs: Inputs) -> str | None:
    X, k = inputs["X"], inputs["k"]
    covariance = np.cov(X.T)
    values = np.linalg.eigvalsh(covariance)[::-1][: k + 1]
    if values[k - 1] < max(0.02, 1e-3 * values[0], 1e-6 * np.square(X).max()):
        return "a component has so little variance that rounding could turn it"
    # An iterative solver is slow where eigenvalues are close, and `eig` may lose the right angles.
    # Neither happens if they are exactly equal, in a matrix that is diagonal already.
    is_diagonal = np.count_nonzero(covariance) == np.count_nonzero(covariance.diagonal())
    ratios = values[1:] / values[:-1]
    if ((ratios > 0.98) & ~(is_diagonal & (ratios == 1))).any():
        return "two eigenvalues are so close that some solvers cannot tell their directions apart"
    return None


def are_leading(components: Floats, data: Floats) -> bool:
    """Say whether these are the first eigenvectors of dataᵀ data, with any signs."""
    matrix = data.T @ data
    values = np.linalg.eigvalsh(matrix)[::-1][: len(components), None]
    return bool(np.abs(components @ matrix - values * components).max() <= 1e-6 * values.max())


def wrong_components(X: Floats, components: Floats) -> tuple[str, str] | None:
    if not close(components @ components.T, np.eye(len(components))):
        return "not-orthonormal", "components @ components.T is not the identity matrix."
    centred = X - X.mean(0)
    if are_leading(components, centred):
        return None
    images = components @ np.cov(X.T)
    along = (images * components).sum(1, keepdims=True)
    if np.abs(images - along * components).max() <= 1e-9 * np.abs(centred).max() ** 2:
        return "wrong-order", f"The variances along your components are {along[:, 0].round(6)}."
    if any(are_leading(components, X - c) for c in (0, X.mean(), X.mean(1, keepdims=True))):
        return "not-centred", "The components are those of data whose columns are not centred."
    if are_leading(components, centred / (X.std(0) + 1e-12)):
        return "columns-rescaled", "The components are those of the correlation matrix."
    return "not-eigenvectors", "For some row v of components, C @ v is not a multiple of v."


def check(inputs: Inputs, expected: Any, actual: Any) -> tuple[str, str] | None:
    X, right, (components, variances, scores) = inputs["X"], expected[1], actual
    if fault := wrong_components(X, components):
        return fault
    if not close(variances, right):
        N, root = len(X), np.sqrt(np.abs(right))
        guesses = {
            "variance-divisor": [right * (N - 1) / N, right * (N - 1)],
            "variance-not-squared": [root * (N - 1) ** power for power in (0.5, 0, -0.5)],
            "variance-as-share": [right / X.var(0, ddof=1).sum(), right / right.sum()],
        }
        fits = (name for name, forms in guesses.items() if any(close(variances, f) for f in forms))
        message = f"The variances are {variances.round(6)}, but should be {right.round(6)}."
        return next(fits, "wrong-variances"), message
    if close(scores, (X - X.mean(0)) @ components.T):
        return None
    name = "scores-not-centred" if close(scores, X @ components.T) else "wrong-scores"
    return name, "The scores are not the dot products of the centred points with your components."
