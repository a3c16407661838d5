"""Inputs for InfoNCE. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("queries", "keys", "temperature")
TEMPERATURES = [0.07, 0.2, 0.5, 2.0]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 0], [0, 1]], [[2, 0], [0, 5]], 1.0)
    yield "examples", "example-2", written([[1, 0], [0, 2]], [[3, 4], [1, 0]], None)

    queries, keys = [[1, 2], [-2, 1], [0.5, -1]], [[2, 1], [-1, 3], [1, 1]]
    group = "lengths and directions"
    yield group, "length-one", written([[1, 0], [0.6, 0.8]], [[0.8, -0.6], [0, 1]], 0.5)
    yield group, "short-and-long", written([[0.3, 0.2], [-50, 20]], [[90, 400], [0.4, -0.1]], 0.2)
    yield group, "keys-are-queries", written(queries, queries, 0.5)
    yield group, "equal-keys", written(queries, [[1, 3]] * 3, None)
    yield group, "opposite-keys", written([[1, 0], [-1, 0.5]], [[-1, 0.2], [2, -1]], None)

    yield "temperatures", "hot", written(queries, keys, 8.0)
    yield "temperatures", "one", written(queries, keys, 1.0)
    yield "temperatures", "cold", written([[8, 1], [-2, 9]], [[-7, 3], [6, 5]], 0.01)
    yield "temperatures", "all-scores-low", written([[4, 1], [3, 2]], [[-4, 0], [-3, -3]], 0.02)
    yield from from_types(rng, temperature=TEMPERATURES)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, temperature=TEMPERATURES)
