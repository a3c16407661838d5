"""Inputs for Triplet Loss. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("anchor", "positive", "negative", "margin")
MARGINS = [0.2, 0.5, 1.5, 3.0]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[0, 0]], [[3, 4]], [[0, 2]], None) | {"dout": 1.0}
    yield (
        "examples",
        "example-2",
        written([[1, 1], [0, 0]], [[1, 3], [1, 0]], [[4, 1], [3, 4]], 1.5),
    )

    anchor, near, far = [[1, 0], [-1, 2]], [[2, 1], [-1, 1]], [[-2, 2], [4, 0]]
    group = "easy and hard triplets"
    yield group, "all-easy", written(anchor, near, far, None)
    yield group, "all-hard", written(anchor, far, near, None)
    yield group, "one-of-each", written(anchor, [near[0], far[1]], [far[0], near[1]], None)
    yield group, "positive-is-negative", written(anchor, near, near, None)

    yield "margins", "zero", written(anchor, [far[0], near[1]], [near[0], far[1]], 0.0)
    yield "margins", "wide", written(anchor, near, far, 30.0)
    yield "margins", "just-met-and-missed", written([[0], [0]], [[1], [1]], [[1.53], [-1.47]], 0.5)

    yield "near and far", "near", written([[0.1, 0.2]], [[0.3, 0.1]], [[0, 0.4]], 0.05)
    yield "near and far", "far", written([[40, -300]], [[-800, 500]], [[200, 90]], 90.0)
    yield "near and far", "far-from-zero", written([[900, 901]], [[902, 900]], [[899, 902]], None)
    yield from from_types(rng, margin=MARGINS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, margin=MARGINS)
