"""Inputs for Segment Sum. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, signed

written = naming("x", "ids", "n_segments")


def draw(rng: Generator, ids: list[int], n_segments: int, D: int) -> Inputs:
    return written((5 * signed(rng, len(ids), D)).round(1), ids, n_segments)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 2], [3, 4], [5, 6]], [1, 0, 1], 2)
    yield "examples", "example-2", written([[10], [20], [-5]], [2, 0, 2], 4)
    yield "repeated ids", "no-repeats", draw(rng, [2, 0, 1], 3, 2)
    yield "repeated ids", "one-segment", draw(rng, [0, 0, 0], 1, 2)
    yield "repeated ids", "in-order", draw(rng, [0, 0, 1, 1, 1], 2, 1)
    yield "repeated ids", "interleaved", draw(rng, [1, 0, 2, 1, 0, 1], 3, 2)
    yield "empty segments", "first-empty", draw(rng, [2, 1, 2], 3, 2)
    yield "empty segments", "middle-empty", draw(rng, [2, 0], 3, 1)
    yield "empty segments", "last-empty", draw(rng, [1, 0, 0], 3, 3)
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "many-segments", draw(rng, rng.integers(0, 300, 400).tolist(), 300, 2)
