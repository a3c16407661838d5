"""Inputs for Adam: each idea on its own in a shown group, then all of them mixed."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from rules import unfairness

from grader.generating import Case, Inputs, decades, signed, until_fair

ARGUMENTS = ("param", "grad", "m", "v", "t", "lr", "beta1", "beta2", "eps")
BRISK = (0.2, 0.6, 0.8)  # lr and the betas: large steps, and moments that change quickly


def written(*values: object) -> Inputs:
    """The arguments that are left out, or None, keep their defaults."""
    pairs = zip(ARGUMENTS, values, strict=False)
    return {name: value for name, value in pairs if value is not None}


@until_fair(unfairness)
def draw(
    rng: Generator,
    t: int,
    settings: tuple[float, ...] = BRISK,
    shape: tuple[int, ...] = (2,),
    zero: str = "",
) -> Inputs:
    """The moments are zero at the first step, as in training."""
    param, grad, m, v = (2 * signed(rng, 4, *shape)).round(2)
    m, v = (m, np.abs(v)) if t > 1 else np.zeros((2, *shape))
    inputs = written(param, grad, m, v, t, *settings)
    return inputs | {zero: np.zeros(shape)} if zero else inputs


def mixed(rng: Generator, shape: tuple[int, ...] = ()) -> Inputs:
    shape = shape or tuple(rng.integers(1, 4, size=rng.integers(1, 4)))
    settings = rng.uniform([0.05, 0.2, 0.4, 0.01], [0.3, 0.9, 0.9, 0.5]).round(4)
    return draw(rng, int(rng.integers(2, 9)), tuple(settings), shape)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([1, 2], [10, -2], [0, 0], [0, 0], 1, 0.1)
    second = written([1, 2], [2, 0], [1, -3], [1, 5.25], 2, 0.3, 0.5, 0.75, 1)
    yield "examples", "example-2", second

    yield "first step", "from-zero", draw(rng, 1)
    yield "first step", "from-zero", draw(rng, 1, (0.05, 0.9, 0.99), (3,))
    yield "first step", "moments-given", draw(rng, 2) | {"t": 1}
    for t in (2, 3, 10):
        yield "later steps", f"step-{t}", draw(rng, t, (0.3, 0.8, 0.9))
    for t in (150, 1200):
        yield "later steps", f"step-{t}", draw(rng, t, (0.3, 0.99, 0.999))
    yield "later steps", "step-100000", draw(rng, 100_000)
    yield "later steps", "beta1-above-beta2", draw(rng, 4, (1.5, 0.9, 0.4))

    yield "defaults", "all-defaults", written([0, 0.1], [3, -2], [4, -3], [0.02, 0.01], 40)
    yield "defaults", "default-betas", draw(rng, 5, (0.5,))

    yield "epsilon", "large-eps", draw(rng, 1, (*BRISK, 0.5))
    yield "epsilon", "large-eps", draw(rng, 3, (0.5, 0.7, 0.9, 2.0))
    small = written([1, 2], [1e-4, -3e-5], [5e-5, -1e-5], [1e-8, 4e-9], 3, *BRISK)
    yield "epsilon", "small-gradients", small
    near = written([1, 2], [2e-8, -1e-8], [0, 0], [0, 0], 1, *BRISK)
    yield "epsilon", "gradients-near-eps", near

    yield "zeros", "no-gradient-yet", written([1, -2], [0, 0.5], [0, 0], [0, 0], 3, *BRISK)
    yield "zeros", "zero-gradient", draw(rng, 3, zero="grad")
    yield "zeros", "zero-param", draw(rng, 3, zero="param")
    yield "zeros", "zero-rate", draw(rng, 2, (0, 0.6, 0.8))
    yield "zeros", "zero-beta1", draw(rng, 2, (0.2, 0, 0.8))
    yield "zeros", "zero-beta2", draw(rng, 2, (0.2, 0.6, 0))

    for name, shape in (("matrix", (2, 3)), ("square", (2, 2)), ("kernel", (2, 1, 2, 1))):
        yield "shapes", name, draw(rng, 3, shape=shape)
    yield "mixed", "one-entry", draw(rng, 2, shape=(1,))
    for _ in range(6):
        yield "mixed", "mixed", mixed(rng)
    yield from magnitudes()


def magnitudes() -> Iterator[Case]:
    sizes = np.array([4e-20, *decades(-12, 6), 4e10, 4e20, 4e40, 4e99])
    sizes[::2] *= -1
    zeros, squares = np.zeros_like(sizes), [float(f"{size**2:.2g}") for size in sizes]
    signs, settings = np.sign(sizes), (0.5, 0.5, 0.75)
    yield "magnitudes", "first-gradients", written(zeros, sizes, zeros, zeros, 1, *settings)
    yield "magnitudes", "tiny-eps", written(zeros, sizes, sizes, squares, 2, *settings, 1e-20)
    yield "magnitudes", "params", written(sizes, -signs, -signs, zeros + 2, 2, *settings)
    far = written([1, 1], [-2, 1e-6], [-1, 0], [3, 3], 2, 4e5, 0.5, 0.75)
    yield "magnitudes", "huge-rate", far
    yield "magnitudes", "tiny-rate", written([0], [0], [2], [1e-12], 2, 1e-7, 0.5, 0.75)
    slow = written([0], [1], [2], [0.5], 20_000, 0.01, 0.5, 1 - 2**-14)
    yield "magnitudes", "long-memory", slow
    # Both corrections still matter this late, so a count that stops at any earlier step shows.
    for name, betas in (("first", (1 - 2**-14, 0.5)), ("second", (0.5, 1 - 2**-15))):
        late = written([0], [1], [1], [1], 120_000, 0.009, *betas)
        yield "magnitudes", f"late-{name}-correction", late


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(4):
        yield "mixed", "fresh-mixed", mixed(rng)
    yield "mixed", "large", mixed(rng, (int(rng.integers(33, 40)), 35))
