"""Inputs for Huber Loss. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("pred", "target", "delta")
# With a third decimal, a delta cannot equal an error between entries that have two.
DELTAS = [0.375, 0.625, 1.625, 2.375]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([1.5, -1], [1, 2], None) | {"dout": 1.0}
    yield "examples", "example-2", written([[1.5, 4], [5, 0]], [[0, 4], [0, 3]], 2.0)

    yield "small errors", "both-signs", written([0.5, 1.2], [0.2, 2], None)
    yield "small errors", "no-error", written([2, -1], [2, -1], None)
    yield "large errors", "too-high", written([4], [1], None)
    yield "large errors", "too-low", written([-1.5], [1], None)
    yield "large errors", "one-outlier", written([1, 2, 3], [1.2, 1.9, 500], None)
    yield "other deltas", "narrow", written([0.8, -0.6, 0.1], [0, 0, 0], 0.5)
    yield "other deltas", "wide", written([3, -1.5, 6], [1, 1, 1], 3.0)
    yield "other deltas", "near-the-join", written([1.98, 2.02, -1.98, -2.02], [0] * 4, 2.0)
    yield from from_types(rng, delta=DELTAS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, delta=DELTAS)
