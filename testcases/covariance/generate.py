"""Inputs for Covariance Matrix. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Floats, naming

written = naming("x")


def table(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Return small entries whose mean is not 0, so that centring matters."""
    return rng.uniform(-1.2, 2.2, shape).round(2)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 5], [2, 1], [3, 3]])
    yield "examples", "example-2", written([[0, 1, -1], [2, 1, 3]])
    yield "related columns", "rise-together", written([[0, 1], [1, 3], [2, 5]])
    yield "related columns", "opposite", written([[3, -2], [-1, 4]])
    yield "related columns", "unrelated", written([[0, 1], [0, 2], [2, 1], [2, 2]])
    yield "related columns", "large", written([[-500, 700], [100, -100], [900, -800]])
    yield from from_types(rng, x=table)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, x=table)
