"""Inputs for Int8 Quantisation."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", {"w": [[1.27, -0.5, 0.018], [10, -254, 3.4]]}
    yield "examples", "example-2", {"w": [[127, 2.5, 3.5, -2.5], [0, 0, 0, 0]]}

    yield "signs and outliers", "all-negative", {"w": [[-1, -3], [-0.7, -0.2]]}
    yield "signs and outliers", "both-ends", {"w": [[-5, 5, 1]]}
    yield "signs and outliers", "entries-cancel", {"w": [[3, -4, 1], [5, 0, -5]]}
    yield "signs and outliers", "one-outlier", {"w": [[0.3, 900, -0.1], [0.3, 0.8, -0.1]]}
    yield "rounding", "nearest", {"w": [[127, 1.49, 1.51, -1.49, -1.51]]}
    yield "rounding", "halves", {"w": [[0.5, 1.5, -0.5, -1.5, -3.5, -127]]}
    yield "tiny rows", "beside-an-ordinary-row", {"w": [[3e-9, -1e-9], [3, -1]]}
    yield "tiny rows", "tiniest", {"w": [[-7e-15, 2e-15, 0]]}
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
