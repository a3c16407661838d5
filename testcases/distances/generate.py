"""Inputs for Squared Distances. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("a", "b")


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 2], [4, 0]], [[4, 6], [1, 2], [-1, 1]])
    yield "examples", "example-2", written([[1], [5]], [[2], [-2]])
    yield "near and far", "same-points", written([[1, 2], [3, -1]], [[1, 2], [3, -1]])
    yield "near and far", "close-points", written([[1, 2]], [[1.02, 2], [1, 1.9]])
    yield "near and far", "far-apart", written([[900, -700], [1, 3]], [[-800, 600], [899, -702]])
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    # An (N, M, D) tensor takes over three times the memory limit, and is too large in float32 too.
    N, M, D = rng.choice(range(480, 510), 3, replace=False).tolist()
    large = written(rng.normal(size=(N, D)), rng.normal(size=(M, D)))
    yield (
        "no room for an (N, M, D) tensor",
        "many-wide-rows",
        large | {"dout": rng.normal(size=(N, M))},
    )
