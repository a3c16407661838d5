"""Inputs for Intersection over Union. `dout` is 0 for a pair of boxes with edges in line."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Floats, naming

written = naming("a", "b", "dout")


def boxes(rng: Generator, shape: tuple[int, ...]) -> Floats:
    corners = rng.uniform(-6, 3, (shape[0], 2))
    return np.hstack([corners, corners + rng.uniform(2, 9, corners.shape)]).round(3)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[0, 0, 4, 2]], [[2, 1, 4.5, 5]], [[1]])
    b = [[1, 1, 3, 4], [-1, -1, 9.5, 9.5], [10, 1, 12, 4]]
    yield "examples", "example-2", written([[0, 0, 4, 5], [6, 7, 9, 9]], b, None)

    box = [[1, 2, 5, 8]]
    yield "overlapping", "equal", written(box, box, [[0]])
    yield "overlapping", "inside", written(box, [[2, 3, 4, 6]], [[1]])
    yield "overlapping", "crossed", written(box, [[-1, 4, 7, 6]], [[1]])
    yield "overlapping", "sliver", written(box, [[4.96, 1, 7, 9]], [[1]])
    yield "overlapping", "negative", written([[-7, -6, -2, -3]], [[-4, -8, -1, -4]], [[1]])

    yield "apart or touching", "side-by-side", written(box, [[7, 3, 9, 6]], [[1]])
    yield "apart or touching", "one-above", written(box, [[2, -3, 4, 0]], [[1]])
    yield "apart or touching", "diagonal", written(box, [[7, 10, 9, 13]], [[1]])
    yield "apart or touching", "touching", written(box, [[5, 3, 8, 6], [5, 8, 7, 10]], [[0, 0]])

    yield from from_types(rng, a=boxes, b=boxes)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, a=boxes, b=boxes)
