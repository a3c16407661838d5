"""Inputs for Area Under the ROC Curve."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming

written = naming("scores", "labels")


def graded(rng: Generator, N: int, levels: int) -> Inputs:
    """A third of the items are positives, which tend to score higher. Many scores are tied."""
    labels = rng.permutation(np.arange(N) % 3 == 0).astype(int)
    return written((rng.integers(levels, size=N) + labels * (levels // 3)) / 4, labels)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([0.9, 0.2, 0.6, 0.3, 0.1], [1, 0, 0, 1, 0])
    yield "examples", "example-2", written([2, 2, -1, 5], [1, 0, 0, 1])

    yield "order", "perfect", written([0.1, 0.4, 0.3], [0, 1, 1])
    yield "order", "backwards", written([0.2, 0.8, 0.7], [1, 0, 0])
    yield "order", "one-negative", written([3, 1, 4, 2], [1, 1, 1, 0])
    yield "order", "close-scores", written([0.00203, 0.00201, 0.00202, 0.00204], [0, 0, 1, 1])
    yield "order", "large-scores", written([900, -800, 700, 800, -900], [1, 1, 0, 1, 0])

    yield "tied scores", "all-equal", written([0.3, 0.3, 0.3], [1, 0, 0])
    yield "tied scores", "highest-tied", written([0.8, 0.8, 0.5, 0.1], [0, 1, 1, 0])
    yield "tied scores", "lowest-tied", written([0, 0, 0, 1, 2], [1, 1, 0, 0, 1])
    yield "tied scores", "within-a-class", written([1, 1, 2, 2, 3], [0, 0, 1, 1, 0])
    for N in (7, 9, 12):
        yield "tied scores", "few-levels", graded(rng, N, 3)
    yield from from_types(rng, labels=[0, 1])


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, labels=[0, 1])
    for N, levels in [(20, 4), (40, 9), (150, 60)]:
        yield "random", "many-ties", graded(rng, N, levels)
