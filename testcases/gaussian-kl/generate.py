"""Inputs for the KL term. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("mu", "logvar")


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[2, 0]], [[0, 1]]) | {"dout": 1}
    yield "examples", "example-2", written([[0, 0, 0], [1, -1, 2]], [[0, 0, 0], [0, 0, 0]])
    yield "narrow and wide", "tiny-variances", written([[0.5, -1], [0, 2]], [[-20, -1], [-12, -18]])
    yield "narrow and wide", "huge-variances", written([[0.5, -1], [0, 2]], [[20, 1], [12, 18]])
    yield "narrow and wide", "distant-means", written([[-1000, 30], [2, 900]], [[1, -1], [0, 2]])
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
