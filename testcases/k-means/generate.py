"""Inputs for K-Means."""

from collections.abc import Iterator

from numpy.random import Generator
from rules import unfairness

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs, naming, until_fair

written = naming("X", "centroids", "steps")


@until_fair(unfairness)
def from_a_corner(rng: Generator, N: int, K: int, D: int, steps: int) -> Inputs:
    """The centroids start close together, so they take many steps to settle."""
    return written(rng.uniform(-5, 5, (N, D)).round(2), rng.uniform(3, 5, (K, D)).round(2), steps)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[0], [2], [7], [9]], [[0], [3]], 1)
    pairs = [[0, 0], [0, 2], [4, 1], [6, 3]]
    yield "examples", "example-2", written(pairs, [[1, 1], [9, 9], [4, 0]], 2)

    yield "assignment", "diagonal-is-nearer", written([[0, 0], [4, -1]], [[3, 0], [2, 2]], 1)
    yield "assignment", "halfway", written([[0], [2], [5]], [[1], [3]], 1)
    yield "assignment", "equal-centroids", written([[0], [1], [8]], [[1], [1]], 1)
    yield "assignment", "repeated-points", written([[1], [1], [4], [9]], [[2], [8]], 1)

    squares = [[n * n] for n in range(8)]
    for steps in (0, 1, 2, 3, 50):
        yield "steps", f"steps-is-{steps}", written(squares, [[-0.3], [0.9]], steps)

    yield "empty clusters", "first-empty", written([[1], [2], [6]], [[-9], [1], [5]], 1)
    yield "empty clusters", "last-empty", written([[1], [2], [6]], [[1], [5], [20]], 2)
    yield "empty clusters", "empties-later", written([[2], [3], [8], [9]], [[0], [5], [12]], 3)
    yield "empty clusters", "fills-later", written([[0], [8], [10]], [[3], [14]], 2)
    yield from from_types(rng)
    yield "random", "slow-to-settle", from_a_corner(rng, 30, 4, 2, 12)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "many-points", from_a_corner(rng, 100, 5, 2, int(rng.integers(11, 16)))
    yield "random", "still-moving", from_a_corner(rng, 40, 4, 3, 2)
