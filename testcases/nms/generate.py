"""Inputs for Non-Maximum Suppression."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.drawing.drawer import Override
from grader.generating import Case, Floats, naming

written = naming("boxes", "scores", "threshold")


def clusters(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Boxes that each lie near one of a few objects."""
    corners = rng.uniform(-9, 6, (1 + shape[0] // 4, 2))
    objects = np.hstack([corners, corners + rng.uniform(5, 10, corners.shape)])
    boxes: Floats = rng.choice(objects, shape[0]) + rng.uniform(-1.4, 1.4, shape)
    return boxes.round(1)


DRAWN: dict[str, Override] = {
    "boxes": clusters,
    "scores": lambda rng, shape: rng.choice(np.arange(1, 100), shape, replace=False) / 100,
    "threshold": lambda rng, shape: rng.uniform(0.25, 0.7, shape).round(2),
}


def stored(rng: Generator) -> Iterator[Case]:
    row = [[left, 0, left + 4, 4] for left in range(5)]  # Neighbours have an IoU of 0.6.
    yield "examples", "example-1", written([*row[:2], [8, 0, 10, 3]], [0.8, 0.9, 0.3], 0.5)
    yield "examples", "example-2", written(row[:3], [0.5, 0.7, 0.9], 0.5)

    yield "order and chains", "none-dropped", written(row[:3], [0.6, 0.2, 0.9], 0.7)
    yield "order and chains", "best-in-the-middle", written(row[:3], [0.6, 0.9, 0.7], 0.5)
    yield "order and chains", "long-chain", written(row, [0.9, 0.8, 0.7, 0.6, 0.5], 0.5)
    yield "order and chains", "earlier-box-drops", written([row[0], row[4], row[1]], [3, 2, 1], 0.5)
    yield "order and chains", "negative-scores", written(row[:4], [0, -3, -1, -2], 0.5)

    box, scores = [1, 2, 5, 8], [0.9, 0.8]
    yield "measuring overlap", "small-inside", written([box, [2, 3, 4, 6]], scores, 0.3)
    yield "measuring overlap", "large-outside", written([[2, 3, 4, 6], box], scores, 0.3)
    yield "measuring overlap", "diagonal", written([box, [9, 12, 13, 18]], scores, 0.3)
    yield "measuring overlap", "side-by-side", written([box, [8, 2, 12, 8]], scores, 0.3)
    yield "measuring overlap", "sliver", written([box, [4.9, 7.9, 9, 12]], scores, 0)

    yield "at the threshold", "half", written([box, [1, 2, 5, 5]], scores, 0.5)
    yield "at the threshold", "just-over", written([box, [1, 2, 5, 5]], scores, 0.499)
    yield "at the threshold", "touching", written([box, [5, 2, 9, 8]], scores, 0)
    yield "at the threshold", "equal-boxes-kept", written([box, box], scores, 1)
    yield "at the threshold", "equal-boxes-dropped", written([box, box], scores, 0.99)

    yield "few boxes", "none", written(np.empty((0, 4)), [], 0.5)
    yield "few boxes", "one", written([box], [0.1], 0.5)
    yield from from_types(rng, **DRAWN)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, **DRAWN)
