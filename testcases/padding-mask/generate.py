"""Inputs for Causal and Padding Mask."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("lengths", "max_len")
MAX_LENS = [3, 4, 5, 6]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([3, 2], 3)
    yield "examples", "example-2", written([1], 2)
    yield "no padding", "one-position", written([1, 1], 1)
    yield "no padding", "one-sentence", written([3], 3)
    yield "no padding", "two-sentences", written([2, 2], 2)
    yield "padding", "one-short", written([1, 2], 2)
    yield "padding", "every-length", written([2, 3, 1], 3)
    yield "padding", "all-padded", written([2, 3], 4)
    yield "padding", "more-sentences-than-positions", written([2, 1, 1, 2], 2)
    yield from from_types(rng, max_len=MAX_LENS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, max_len=MAX_LENS)
    for N, max_len in ((6, int(rng.integers(10, 20))), (2, int(rng.integers(130, 150)))):
        yield "random", "long", written(rng.integers(max_len // 2, max_len + 1, N), max_len)
