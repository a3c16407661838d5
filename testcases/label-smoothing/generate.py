"""Inputs for Label Smoothing. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("logits", "targets", "smoothing")
SMOOTHINGS = [0.05, 0.2, 0.25, 0.4, 0.75]


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 2, 3]], [2], 0.3) | {"dout": 1.0}
    yield "examples", "example-2", written([[0, 0], [-5, 5]], [0, 1], None)

    logits = [[0.5, -1, 2], [1.5, 0, -0.5]]
    for name, smoothing in {"none": 0.0, "slight": 0.01, "default": None, "full": 1.0}.items():
        yield "amount of smoothing", name, written(logits, [2, 1], smoothing)

    yield "unlikely classes", "last-class-unused", written(logits, [1, 0], 0.2)
    yield "unlikely classes", "unlikely-rival", written([[1, -40, 0]], [0], None)
    yield "unlikely classes", "unlikely-target", written([[60, -90]], [1], None)
    yield from from_types(rng, smoothing=SMOOTHINGS)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, smoothing=SMOOTHINGS)
