"""Inputs for Top-k Sampling. A row is repeated, so that one call gives many draws of it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from rules import unfairness

from grader.generating import Case, Inputs, naming, until_fair

written = naming("logits", "k", "temperature")

BANNED = -np.inf
# For each group, cases as (name, rows, times that they are repeated, k, temperature).
ROWS: dict[str, list[tuple[str, list[list[float]], int, int, float | None]]] = {
    "examples": [
        ("example-1", [[1, 0.9, 2, 0.8]], 1, 2, None),
        ("example-2", [[0, 0.5, -1], [3, -2, 4]], 1, 2, 0.25),
    ],
    "best k": [
        ("two-of-four", [[0.4, 0.5, 0.3, 2]], 12, 2, None),
        ("three-of-five", [[-1.1, 0.9, -0.9, -1, -0.6]], 12, 3, None),
        ("negative-logits", [[-3.1, -3.2, -1.5, -3, -2.9]], 12, 3, 1),
        ("tie-inside", [[0.8, 3, 1, 0.9, 3]], 12, 3, 1),
    ],
    "temperature": [
        ("cold", [[0.9, 1, 1.4, 0.95, 0.92]], 12, 3, 0.2),
        ("cold", [[-1, -0.3, -1.1, -0.9, -1.05]], 12, 3, 0.4),
        ("hot", [[0.5, 1, 0, 7, 0.2]], 12, 3, 4),
        ("hot", [[-1, 0, 5, -0.5, 1]], 12, 3, 2.5),
    ],
    "whole vocabulary": [
        ("k-equals-v", [[0, 2, 1]], 12, 3, 1),
        ("k-above-v", [[0.5, -0.5, 0]], 12, 4, 0.5),
        ("k-far-above-v", [[-2, 2]], 12, 50, 3),
    ],
    "different rows": [
        ("other-favourites", [[2, 0.5, 0.4, 0.3], [0.3, 0.4, 2, 0.5]], 6, 3, 0.8),
        ("other-levels", [[5, 7, 4.9], [-4, -4.1, -2], [1, 0.9, 3]], 4, 2, 1.5),
    ],
    "extreme logits": [
        ("all-high", [[899, 898.9, 900.5, 899.1]], 12, 3, 1),
        ("all-low", [[-900, -899.9, -898, -899.8]], 12, 3, 1),
        ("coldest", [[9, 9.02, 8.998, 9.002]], 12, 3, 0.01),
        ("banned-tokens", [[BANNED, 0.5, BANNED, 2]], 12, 3, 1),
    ],
}


def repeated(rows: ArrayLike, times: int, k: int, temperature: float | None) -> Inputs:
    return written(np.tile(np.asarray(rows, float), (times, 1)), k, temperature)


def stored(rng: Generator) -> Iterator[Case]:
    for group, cases in ROWS.items():
        for name, rows, times, k, temperature in cases:
            yield group, name, repeated(rows, times, k, temperature)
    shuffled = rng.permuted(np.tile([0.1, 0.2, 0.3, 0.4], (20, 1)), axis=1)
    yield "k of one", "best-token", written(shuffled, 1, None)
    yield "k of one", "best-token-when-hot", written(shuffled - 5, 1, 50)
    yield "k of one", "one-token", written([[2], [-1]], 1, 0.5)

    yield "mixed", "one-row", written([[0.2, 1, 0.5]], 2, 0.7)
    yield "mixed", "square", written([[0.2, 1, 0.5], [1, 0, 3], [0, -1, -2]], 2, 0.7)
    yield "mixed", "k-just-above-v", written([[0.5, 1.5]], 3, 2)
    yield "mixed", "hottest", repeated([[-900, -1000, -750]], 40, 2, 100)
    yield (
        "mixed",
        "rows-far-apart",
        repeated([[600, 599.9, 601.5], [-601, -600.9, -599]], 25, 2, 0.7),
    )
    yield "mixed", "nearly-tied", repeated([[0.002, 0, 1]], 10, 2, 1)
    yield "mixed", "default-temperature", repeated([[0, 2, -0.1, 0.1]], 200, 3, None)
    yield "mixed", "long-tail", repeated([[0] * 14 + [3.2]], 100, 15, 1)
    yield "large", "close-field", close_field(330, 320, 10)


def close_field(V: int, k: int, times: int) -> Inputs:
    """The k best tokens are almost equally likely, so the last of them come up too.

    They are in order, so that to drop the highest ids shows as a cap on k does.
    """
    ranks = np.arange(V)
    return repeated([(1 - 1e-5 * ranks - (ranks >= k)).round(5)], times, k, 1)


@until_fair(unfairness)
def draw(rng: Generator, kinds: int, V: int, times: int, k: int) -> Inputs:
    """In each row, one token is well ahead of a close field."""
    temperature = round(rng.choice([rng.uniform(0.3, 0.6), rng.uniform(1.7, 3)]), 2)
    rows = rng.uniform(-1, 0, (kinds, V))
    rows[np.arange(kinds), rng.integers(V, size=kinds)] = np.log(k) + rng.uniform(0, 0.5, kinds)
    return repeated(
        ((rows + rng.normal(size=(kinds, 1))) * temperature).round(4), times, k, temperature
    )


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(2):
        yield "mixed", "fresh-mixed", draw(rng, 2, 7, 50, int(rng.integers(3, 6)))
    yield "large", "many-rows", draw(rng, 1, 6, 600, 3)
    yield "large", "many-tokens", draw(rng, 1, 300, 30, int(rng.integers(110, 130)))
    yield "large", "thousands-of-tokens", close_field(3000, int(rng.integers(2800, 2900)), 3)
