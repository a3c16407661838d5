"""Inputs for Ridge Regression."""

from collections.abc import Iterator

from numpy.random import Generator
from rules import unfairness

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, until_fair

written = naming("X", "y", "lam")


@until_fair(unfairness)
def noisy_plane(rng: Generator, N: int, D: int, lam: float) -> Inputs:
    X = (rng.normal(size=(N, D)) + rng.uniform(-2, 2, D)).round(1)
    return written(X, (X @ rng.normal(size=D) + rng.normal(3, 0.5, N)).round(1), lam)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[0], [1], [2]], [1, 3, 5], 2.0)
    yield "examples", "example-2", written([[1, 1], [3, 3]], [0, 5], 1.0)

    yield "the bias", "high-targets", written([[-1], [0], [1]], [101, 100, 105], 4.0)
    yield "the bias", "far-features", written([[10, -5], [11, -7], [13, -4]], [1, 0, 4], 0.5)
    yield "the bias", "constant-feature", written([[1, 0], [1, 2], [1, 3]], [4, 5, 9], 3.0)
    yield "the penalty", "weak", noisy_plane(rng, 5, 2, 0.001)
    yield "the penalty", "strong", noisy_plane(rng, 4, 2, 1000.0)
    yield "the penalty", "more-features-than-rows", noisy_plane(rng, 3, 5, 0.25)
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "many-rows", noisy_plane(rng, 200, 5, 30.0)
