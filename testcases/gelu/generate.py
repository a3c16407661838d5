"""Inputs for GELU. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("x", "approximate")


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([-1, 0, 1], None) | {"dout": [1, 1, 1]}
    yield "examples", "example-2", written([-1, 0, 1], True)

    yield "exact form", "by-default", written([-2.7, 2], None)
    for group, approximate in ("exact form", False), ("tanh form", True):
        yield group, "positive", written([0.5, 2.5], approximate)
        yield group, "negative", written([-0.5, -2.7], approximate)
        yield group, "matrix", written([[1.5, -2, 0], [-3, 0.1, 3.5]], approximate)
        yield group, "near-zero", written([0.02, -0.003, 0.0004], approximate)
        yield group, "far-from-zero", written([-20, -7, -4, 4, 7, 20], approximate)
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
