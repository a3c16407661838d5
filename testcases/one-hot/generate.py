"""Inputs for One-Hot Encoding."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("ids", "n_classes")
CLASSES = [4, 5, 6]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([1, 0, 2, 1], 3)
    yield "examples", "example-2", written([[0, 2], [1, 0]], 4)
    yield "a list of ids", "each-class-once", written([2, 0, 1], 3)
    yield "a list of ids", "two-classes", written([1, 1, 0], 2)
    yield "a list of ids", "one-class", written([0, 0], 1)
    yield "a list of ids", "one-id", written([2], 3)
    yield "unused classes", "last-unused", written([1, 0], 3)
    yield "unused classes", "first-unused", written([2, 1], 3)
    yield "unused classes", "all-the-same", written([1, 1, 1], 4)
    yield "more axes", "square", written([[0, 1], [1, 1]], 2)
    yield "more axes", "one-row", written([[2, 0, 1]], 3)
    yield "more axes", "one-column", written([[2], [0]], 3)
    yield "more axes", "three-axes", written([[[0, 2], [1, 1]], [[2, 2], [1, 0]]], 3)
    yield from from_types(rng, n_classes=CLASSES)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, n_classes=CLASSES)
    n_classes = int(rng.integers(300, 400))
    ids = rng.integers(0, n_classes, (2, 3, 1, 2))
    ids.flat[0] = n_classes - 1
    yield "random", "many-classes", written(ids, n_classes)
    yield "random", "many-ids", written(rng.integers(0, 7, (9, 40)), 7)
