"""Inputs for Focal Loss. The judge draws `dout` where a case has none."""

from collections.abc import Iterator
from typing import Any

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, bits, naming

written = naming("logits", "targets", "alpha", "gamma")
DRAWN: dict[str, Any] = {
    "targets": lambda rng, shape: bits(rng, *shape),
    "alpha": [0.1, 0.4, 0.6, 0.75],
    "gamma": [0.5, 1.0, 1.5, 3.0],
}


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([1, 1], [1, 0], None, None)
    yield "examples", "example-2", written([1, 1], [1, 0], 0.5, 0.0)

    yield "one class", "all-ones", written([-1, 0.5], [1, 1], None, None)
    yield "one class", "all-zeros", written([-1, 0.5], [0, 0], None, None)

    mixed = [0.5, -1.5, 2], [1, 1, 0]
    yield "alpha and gamma", "only-zeros-count", written(*mixed, 0.0, 2.0)
    yield "alpha and gamma", "only-ones-count", written(*mixed, 1.0, 2.0)
    yield "alpha and gamma", "gentle-focus", written(*mixed, 0.25, 0.5)
    yield "alpha and gamma", "sharp-focus", written(*mixed, 0.75, 8.0)

    yield "confident predictions", "right", written([12, -12, 0.5], [1, 0, 0], 0.4, 0.5)
    yield "confident predictions", "missed-object", written([-19.5], [1], 0.9, None)
    yield "confident predictions", "false-alarm", written([19, -1], [0, 1], None, None)
    yield from from_types(rng, **DRAWN)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, **DRAWN)
