"""Inputs for a DDIM step. The judge draws `dout` where a case has none."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming, signed

written = naming("x", "eps", "alpha_bar", "alpha_bar_prev")

# The two ranges do not overlap, so that every drawn step removes noise.
LEVELS: dict[str, Any] = {
    "alpha_bar": lambda rng, shape: rng.uniform(0.02, 0.55, shape).round(2),
    "alpha_bar_prev": lambda rng, shape: rng.uniform(0.6, 0.98, shape).round(2),
}
STEPS = {
    "from-pure-noise": (1e-5, 0.002),
    "all-in-one-step": (0.001, 1),
    "small-step": (0.3, 0.31),
    "nearly-clean": (0.999, 0.9999),
    "last-step": (0.9999, 1),
    "same-level": (0.7, 0.7),
}


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([2, -0.1], [1, -0.5], 0.36, 0.64) | {"dout": [1, 0]}
    yield "examples", "example-2", written([2, -0.1], [1, -0.5], 0.36, 1)
    for name, levels in STEPS.items():
        yield "noise levels", name, written(*(2 * signed(rng, 2, 3)).round(1), *levels)
    yield "noise levels", "nothing-but-noise", written([1.8, -3], [3, -5], 0.64, 1)
    yield "magnitudes", "extremes", written([100, -100, 0, 1], [0, 40, -100, 0], 0.2, 0.5)
    yield from from_types(rng, **LEVELS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, **LEVELS)
