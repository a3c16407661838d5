"""Inputs for Nearest Neighbours."""

from collections.abc import Iterator

from numpy.random import Generator
from rules import unfairness

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, until_fair

written = naming("X_train", "y_train", "X", "k")
LABELS = [0, 1, 2, 4]  # few enough for a vote to have a winner


@until_fair(unfairness)
def scattered(rng: Generator, N: int, M: int, D: int, k: int) -> Inputs:
    points, queries = rng.uniform(-5, 5, (N, D)).round(1), rng.uniform(-5, 5, (M, D)).round(1)
    return written(points, rng.choice(LABELS, N), queries, k)


def stored(rng: Generator) -> Iterator[Case]:
    line = [[0], [1], [3], [6], [7]]
    yield "examples", "example-1", written(line, [0, 0, 1, 1, 1], [[2.5], [5]], 3)
    yield "examples", "example-2", written([[0, 0], [3, 4], [9, 9]], [5, 2, 5], [[0, 0]], 2)

    yield "distances", "diagonal-is-nearer", written([[3, 0], [2, 2]], [0, 1], [[0, 0]], 1)
    yield "distances", "opposite-signs", written([[2, -2], [1, 1]], [0, 1], [[0, 0]], 1)
    yield "distances", "training-points", written(line, [2, 0, 1, 0, 2], line[:3], 1)
    yield "distances", "repeated-point", written([[1], [1], [2], [9]], [1, 1, 0, 0], [[3]], 3)
    yield "distances", "far-from-zero", written([[50], [53], [58]], [1, 0, 2], [[51], [56]], 1)

    yield "votes", "no-majority", written(line, [0, 1, 2, 3, 3], [[1]], 5)
    yield "votes", "two-pairs", written(line, [2, 1, 2, 1, 0], [[0], [7]], 4)
    yield "votes", "all-differ", written(line, [3, 1, 2, 4, 0], [[0], [7]], 3)
    yield "votes", "large-labels", written(line, [99, 99, 7, 40, 40], [[2], [6]], 3)
    # A Python set happens to list ints below 8 in rising order, but not these labels.
    yield "votes", "large-labels-tied", written(line, [3, 16, 10, 41, 7], [[0], [7]], 2)
    for k in (2, 3, 4, 5, 7):
        yield "votes", f"k-is-{k}", scattered(rng, 9, 5, 2, k)
    yield from from_types(rng, y_train=LABELS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, y_train=LABELS)
    for k in (4, 25):
        yield "random", "many-points", scattered(rng, 120, 12, 3, k)
