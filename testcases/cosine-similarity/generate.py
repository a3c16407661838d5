"""Inputs for Cosine Similarity. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Floats, naming, signed

written = naming("a", "b")


def rows(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Return entries of at least 1 in size, so that no row is too short."""
    return (4 * signed(rng, *shape, least=0.25)).round(1)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[3, 4]], [[6, 8], [-4, 3], [2, 0]])
    yield "examples", "example-2", written([[2, 0], [0, 3]], [[-5, 0], [4, 3]])
    yield "directions", "same-rows", written([[1, 2, 2], [4, 0, -3]], [[1, 2, 2], [4, 0, -3]])
    yield "directions", "short-and-long", written([[0.5, 0.2], [90, 36]], [[0, -0.6], [70, 10]])
    yield "directions", "nearly-parallel", written([[5, 0.1]], [[5, -0.1], [-2, 0.05]])
    yield from list(from_types(rng, a=rows, b=rows))[:-4]  # Two random cases are enough to store.


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, a=rows, b=rows)
