"""Inputs for Masked Mean. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, signed

written = naming("x", "lengths")


def draw(rng: Generator, lengths: list[int], T: int, D: int) -> Inputs:
    return written((5 * signed(rng, len(lengths), T, D)).round(1), lengths)


def stored(rng: Generator) -> Iterator[Case]:
    x = [[[1, 2], [3, 6], [99, 99]], [[3, 0], [6, 3], [0, 9]]]
    yield "examples", "example-1", written(x, [2, 3])
    yield "examples", "example-2", written([[[4], [0], [7], [7]]], [2])
    yield "padding", "no-padding", draw(rng, [2, 2], 2, 1)
    yield "padding", "one-real-position", draw(rng, [1, 1], 3, 2)
    yield "padding", "all-padded", draw(rng, [3, 2], 4, 1)
    yield "padding", "equal-sizes", draw(rng, [2, 1], 2, 2)
    yield "padding", "every-length", draw(rng, [3, 1, 4, 2], 4, 2)
    yield "padding", "large-padding", written([[[0.1], [0.2], [9000]], [[1], [-9000], [5]]], [2, 1])
    yield from list(from_types(rng))[:-4]  # Two random cases are enough to store.


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "long", draw(rng, rng.integers(1, 300, 5).tolist(), 300, 2)
