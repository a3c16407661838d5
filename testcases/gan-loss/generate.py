"""Inputs for the GAN losses. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, naming

written = naming("real_logits", "fake_logits")


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([2], [-1, 3])
    yield "examples", "example-2", written([5], [-5]) | {"dout": [0, 1]}
    yield "confident verdicts", "discriminator-wins", written([12, 19], [-20, -11, -17])
    yield "confident verdicts", "generator-wins", written([1, -0.5], [18, 11, 19])
    yield "confident verdicts", "real-samples-rejected", written([-20, -13, 2], [0.5, -1])
    yield "confident verdicts", "same-verdict-for-all", written([9, 9], [9, 9])
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
