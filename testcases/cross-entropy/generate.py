"""Inputs for Cross-Entropy. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from grader.generating import HUGE, Case, Inputs, naming, signed

written = naming("logits", "targets")

# For each group, cases as (name, targets, V).
PATTERNS: dict[str, list[tuple[str, ArrayLike, int]]] = {
    "rows": [
        ("square", [1, 0], 2),
        ("two-rows", [2, 0], 3),
        ("repeated-targets", [1, 0, 1, 1], 2),
        ("unused-tokens", [0, 1, 0], 5),
    ],
    "sequences": [
        ("all-sizes-equal", [[0, 1], [1, 1]], 2),
        ("two-sequences", [[2, 0, 3], [1, 1, 0]], 4),
        ("longer-than-vocabulary", [[1, 0, 0], [0, 1, 1]], 2),
        ("three-sequences", [[2, 0], [1, 2], [0, 0]], 3),
        ("three-leading-sizes", [[[0, 2], [1, 1]], [[2, 0], [0, 1]]], 3),
        ("unequal-leading-sizes", [[[0, 1, 1]], [[1, 0, 0]]], 2),
    ],
    "sizes of one": [
        ("one-row", [1], 3),
        ("one-token-vocabulary", [0, 0], 1),
        ("one-sequence", [[2, 0]], 3),
        ("one-step", [[1], [2]], 3),
    ],
}


def draw(rng: Generator, targets: ArrayLike, V: int, digits: int = 1) -> Inputs:
    return written((2 * signed(rng, *np.shape(targets), V)).round(digits), targets)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 2, 3], [0, 0, 0]], [2, 0]) | {"dout": 1}
    yield "examples", "example-2", written([[[1000, 0], [1000, 0]]], [[0, 1]])

    for group, patterns in PATTERNS.items():
        for name, targets, V in patterns:
            yield group, name, draw(rng, targets, V)

    yield "large logits", "all-high", written([[801, 800, 802]], [1])
    yield "large logits", "all-low", written([[-801, -800, -802]], [0])
    yield "large logits", "low-rival", written([[-900, 0, 1]], [2])
    yield "large logits", "rows-far-apart", written([[600, 601], [-600, -602]], [0, 1])
    yield "large logits", "one-low-row", written([[0.5, 1, -1], [-900, -901, -899]], [2, 0])

    for gap in (20, 40, 150, 900):
        yield "unlikely targets", f"gap-of-{gap}", written([[1, 1 - gap, 0]], [1])
    yield "unlikely targets", "sure-and-wrong", written([[1500, -1500], [0.5, 1]], [1, 0])

    for gap in (4, 7, 10):
        yield "mixed", "small-loss", written([[gap, 0]], [0])
    for size in HUGE[:2]:
        yield "mixed", "huge-and-close", written([[size, size + 1], [-size, -size - 2]], [0, 1])
    for size in (*HUGE[:4], 4e29):
        yield "mixed", "huge-loss", written([[size, -size]], [1])
    for _ in range(6):
        yield "mixed", "mixed", mixed(rng)


def mixed(rng: Generator) -> Inputs:
    """Each prediction has an offset of its own."""
    batch, V = rng.integers(1, 4, rng.integers(1, 4)).tolist(), int(rng.integers(2, 6))
    offsets = rng.choice([0, 0, 90, -900, 5000], (*batch, 1))
    return written(rng.integers(-48, 48, (*batch, V)) / 16 + offsets, rng.integers(V, size=batch))


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(6):
        yield "mixed", "fresh-mixed", mixed(rng)
    # Every id that code might take for padding is a target here.
    V = int(rng.integers(102, 110))
    yield "mixed", "every-token", draw(rng, rng.permutation(V), V, 6)
    V = int(rng.integers(1050, 1100))
    yield "mixed", "high-targets", draw(rng, rng.integers(V - 9, V, size=(2, 2)), V, 6)
    yield "mixed", "four-leading-sizes", draw(rng, rng.integers(3, size=(2, 3, 2, 4)), 3, 6)
