"""Inputs for Principal Component Analysis."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from rules import unfairness

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, until_fair

written = naming("X", "k")


@until_fair(unfairness)
def cloud(rng: Generator, N: int, D: int, k: int, reach: float = 3) -> Inputs:
    """The features are correlated, and each has a mean of up to `reach` in size."""
    X = rng.normal(size=(N, D)) @ rng.normal(size=(D, D)) + rng.uniform(-reach, reach, D)
    return written(X.round(1), k)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 1], [4, 5], [7, 9]], 1)
    yield "examples", "example-2", written([[0, 5, 2], [2, 5, 2], [1, 2, 2], [1, 8, 2]], 2)

    yield "centring", "far-from-zero", cloud(rng, 5, 3, 2, reach=100)
    yield "centring", "unequal-scales", written([[1, 10], [3, 40], [2, 60], [6, 50]], 1)
    yield "centring", "two-points", written([[1, 4, 0], [3, 1, 6]], 1)
    for k in (1, 2, 3, 4):
        yield "order", f"{k}-of-four", cloud(rng, 6, 4, k)
    yield "order", "more-features-than-points", cloud(rng, 4, 6, 3)
    for name, arms, k in [("both-kept", [1, 1], 2), ("one-kept", [2, 3, 2], 2)]:
        star = np.concatenate([np.diag(arms), -np.diag(arms)]) + np.arange(len(arms))
        yield "equal variances", name, written(star, k)
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "many-points", cloud(rng, 150, 8, 3)
    yield "random", "many-features", cloud(rng, 8, 30, 4)
