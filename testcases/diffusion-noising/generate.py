"""Inputs for the forward process. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Floats, Inputs, decades, naming, signed

written = naming("x0", "t", "noise", "betas")


def schedule(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Betas that are small enough to leave some of the sample after the last step."""
    return (rng.uniform(0.1, 1, shape) * min(0.5, 3 / shape[0])).round(3)


def draw(rng: Generator, t: ArrayLike, betas: ArrayLike, *rest: int) -> Inputs:
    x0, noise = (2 * signed(rng, 2, np.size(t), *rest)).round(1)
    return written(x0, t, noise, betas)


def stored(rng: Generator) -> Iterator[Case]:
    betas = [0.36, 0.4375]
    yield "examples", "example-1", written([[1, 2]], [0], [[1, -1]], betas) | {"dout": [[1, 0]]}
    yield "examples", "example-2", written([[1, 2]] * 2, [1, 0], [[0.5, -1]] * 2, betas)

    betas = [0.1, 0.2, 0.3, 0.4]
    yield "sizes", "images", draw(rng, [3, 1], betas, 1, 2, 3)
    yield "sizes", "cube", draw(rng, [0, 2], betas, 2, 2)
    yield "steps", "first-step", draw(rng, [0, 0], betas, 3)
    yield "steps", "last-step", draw(rng, [3], betas, 2)
    yield "steps", "repeated-steps", draw(rng, [2, 0, 2, 1, 2], betas, 2)
    yield "steps", "hardly-any-noise", draw(rng, [0, 1], [0.0001, 0.0002], 3)
    yield "steps", "hardly-any-signal", draw(rng, [1, 2, 3], [0.5, 0.9, 0.999, 0.999], 2)
    sizes = [10, -10, 4, *decades(-3, -1)]
    yield "steps", "large-and-small", written([sizes], [1], [sizes[::-1]], betas)

    yield "long schedules", "hundred", draw(rng, [99, 0, 40], np.arange(1, 101) / 1000, 2)
    yield from from_types(rng, betas=schedule)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, betas=schedule)
    for rest in ((3,), (2, 3, 4)):
        t = rng.permutation([0, 999, *rng.integers(1000, size=4)])
        betas = np.linspace(1e-4, rng.uniform(0.01, 0.02), 1000)
        yield "long schedules", "thousand", draw(rng, t, betas, *rest)
