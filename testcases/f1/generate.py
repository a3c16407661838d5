"""Inputs for Macro F1 Score.

Predictions that are drawn from the types would ignore the labels, and would mostly score 0.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.generating import Case, Inputs, naming

written = naming("pred", "labels", "n_classes")


def noisy(rng: Generator, N: int, n_classes: int) -> Inputs:
    """The classes differ in size, and about half of the predictions are guesses."""
    labels = rng.choice(n_classes, N, p=rng.dirichlet(np.ones(n_classes)))
    pred = np.where(rng.random(N) < 0.5, labels, rng.integers(n_classes, size=N))
    return written(pred, labels, n_classes)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([0, 0, 0, 0, 1], [0, 0, 0, 1, 1], 2)
    yield "examples", "example-2", written([0, 2, 2, 2], [0, 1, 2, 2], 4)

    yield "sizes", "one-item", written([1], [1], 2)
    yield "sizes", "one-class", written([0, 0, 0], [0, 0, 0], 1)
    yield "sizes", "as-many-items-as-classes", written([0, 1, 1], [0, 1, 2], 3)
    yield "sizes", "many-classes", written([99, 7, 7, 40], [99, 7, 40, 40], 100)

    yield "unequal classes", "all-right", written([2, 0, 1, 0], [2, 0, 1, 0], 3)
    yield "unequal classes", "all-wrong", written([1, 1, 0], [0, 0, 1], 2)
    yield (
        "unequal classes",
        "mostly-wrong",
        written([0, 1, 1, 1, 0, 0, 1], [0, 0, 0, 0, 1, 1, 1], 2),
    )
    for N, n_classes in [(8, 2), (10, 3), (12, 3), (16, 4)]:
        yield "unequal classes", "noisy", noisy(rng, N, n_classes)

    yield "missing classes", "never-predicted", written([0, 0, 0, 0], [0, 0, 0, 1], 2)
    yield "missing classes", "never-true", written([0, 1, 2, 1], [0, 1, 1, 1], 3)
    yield "missing classes", "first-absent", written([1, 2, 2], [1, 1, 2], 3)
    yield "missing classes", "middle-absent", written([0, 2, 0, 0], [0, 2, 2, 0], 3)
    yield "missing classes", "last-absent", written([0, 1, 1, 0], [0, 1, 0, 0], 3)
    for N, n_classes in [(9, 2), (10, 8), (14, 5), (20, 3), (25, 12), (40, 4)]:
        yield "random", "random", noisy(rng, N, n_classes)


def fresh(rng: Generator) -> Iterator[Case]:
    for N, n_classes in [(12, 3), (15, 9), (30, 2), (50, 6), (200, 40), (1500, 5)]:
        yield "random", "fresh", noisy(rng, N, n_classes)
