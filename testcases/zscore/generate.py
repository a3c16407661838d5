"""Inputs for Z-Scores. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("x", "eps")
EPS = [1e-5, 1e-3, 0.1, 0.5, 2.0]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[150, 6], [170, 6], [190, 12]], None)
    yield "examples", "example-2", written([[1, 5], [7, 5]], 16.0)
    yield "small spread", "equal-values", written([[2, 1], [2, 3], [2, 8], [2, 4]], None)
    yield "small spread", "close-values", written([[0.001], [0.002], [0.006]], None)
    yield "small spread", "tiny-eps", written([[-1e-5], [0], [4e-5]], 1e-10)
    yield from from_types(rng, eps=EPS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, eps=EPS)
