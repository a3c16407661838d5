"""Inputs for The Best Split."""

from collections.abc import Iterator

from numpy.random import Generator
from rules import unfairness

from grader.drawing import from_types
from grader.generating import Case, Inputs, naming, until_fair

written = naming("X", "y")


@until_fair(unfairness)
def noisy(rng: Generator, N: int, D: int, classes: int) -> Inputs:
    """The class follows one feature loosely, and the features have repeated values."""
    X = rng.integers(-12, 13, (N, D)) / 4
    signal = X[:, rng.integers(D)] + rng.normal(0, 2, N)
    return written(X, signal.argsort().argsort() * classes // N)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1], [2], [4], [6], [7]], [0, 0, 1, 1, 0])
    yield "examples", "example-2", written([[1, 8], [1, 3], [2, 8], [2, 4]], [2, 0, 2, 1])

    yield "thresholds", "lowest", written([[3], [-2], [5], [1]], [0, 1, 0, 0])
    yield "thresholds", "highest", written([[3], [-2], [5], [1]], [0, 0, 1, 0])
    yield "thresholds", "repeated-values", written([[1], [2], [2], [2], [4]], [0, 0, 1, 1, 1])
    yield "thresholds", "constant-feature", written([[7, 1], [7, 2], [7, 4]], [0, 0, 1])
    yield "thresholds", "close-values", written([[0], [0.502], [0.501], [9]], [0, 1, 0, 1])

    yield "impurity", "no-improvement", written([[0], [0], [1], [1]], [0, 1, 0, 1])
    yield "impurity", "one-class", written([[2], [5], [5]], [1, 1, 1])
    yield "impurity", "large-classes", written([[1], [2], [3], [4], [5]], [99, 7, 99, 40, 40])
    for classes in (2, 3, 4):
        yield "impurity", f"{classes}-classes", noisy(rng, 9, 2, classes)
    yield from from_types(rng, y=[0, 1, 2])


def fresh(rng: Generator) -> Iterator[Case]:
    # The large cases that are drawn from the types have too many splits for a loop to be quick.
    for N, D, classes in [(7, 3, 2), (10, 2, 3), (12, 7, 4), (30, 3, 2), (120, 4, 6)]:
        yield "random", "fresh", noisy(rng, N, D, classes)
