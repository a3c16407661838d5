"""The constraints of K-Means."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in ("X", "centroids"):
        assert inputs[name].size, f"{name} must not be empty"
        assert (np.abs(inputs[name]) <= 1000).all(), f"no entry of {name} may exceed 1000 in size"
    assert 0 <= inputs["steps"] <= 50, "steps must lie from 0 to 50"


def unfairness(inputs: Inputs) -> str | None:
    X, centroids = inputs["X"], inputs["centroids"]
    is_exact = all((each == np.clip(each.round(), -100, 100)).all() for each in (X, centroids))
    for step in range(inputs["steps"] + 1):
        squared = np.square(X[:, None] - centroids).sum(2)
        # This is well above the error of |x|² + |c|² - 2 x·c in float32, or that of a small guard.
        margin = 1e-7 + 1e-5 * (np.square(X).sum(1)[:, None] + np.square(centroids).sum(1))
        rivals = (squared - squared.min(1, keepdims=True) < margin).sum(1)
        if (rivals > 1).any() and (step or not is_exact):
            return "a point is almost equally near to two centroids"
        clusters = [X[squared.argmin(1) == j] for j in range(len(centroids))]
        moved = [S.mean(0) if len(S) else c for S, c in zip(clusters, centroids, strict=True)]
        if 1e-9 < np.abs(moved - centroids).max() < 1e-3 + 1e-4 * np.abs(centroids).max():
            return "a step is so short that it may be taken for convergence"
        centroids = np.array(moved)
    return None
