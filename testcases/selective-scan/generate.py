"""Inputs for Selective Scan. The judge draws `dout`."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types
from grader.generating import Case, Floats, Inputs, naming, signed

written = naming("x", "delta", "A", "B", "C")


def draw(rng: Generator, batch: int, T: int, D: int, N: int, step: float = 1) -> Inputs:
    x = (3 * signed(rng, batch, T, D)).round(1)
    delta = (step * rng.uniform(0.1, 1, x.shape).round(1)).round(4)
    B, C = (2 * signed(rng, 2, batch, T, N)).round(1)
    return written(x, delta, -rng.uniform(0.2, 2, (D, N)).round(1), B, C)


def stored(rng: Generator) -> Iterator[Case]:
    ones = [[[1], [1], [1]]]
    x, delta = [[[4], [9], [1]]], [[[0.5], [0], [1]]]
    yield "examples", "example-1", written(x, delta, [[-1]], ones, ones)
    B, C = [[[1, 2], [1, 1]]], [[[3, 1], [1, 5]]]
    yield "examples", "example-2", written([[[1], [0]]], [[[1], [1]]], [[-1, -2]], B, C)

    yield "channels and states", "one-token", draw(rng, 1, 1, 2, 3)
    yield "channels and states", "one-state", draw(rng, 1, 3, 2, 1)
    yield "channels and states", "more-states", draw(rng, 1, 4, 2, 3)
    yield "channels and states", "more-channels", draw(rng, 1, 2, 3, 2)
    yield "batches", "two-sequences", draw(rng, 2, 3, 1, 1)
    yield "batches", "equal-sizes", draw(rng, 2, 2, 2, 2)

    group = "remembering and forgetting"
    yield group, "small-steps", draw(rng, 1, 3, 1, 2, step=0.01)
    yield group, "large-steps", draw(rng, 1, 3, 1, 2, step=10)
    yield group, "slow-decay", written(x, [[[2], [9], [5]]], [[-0.0004]], ones, ones)
    yield group, "all-forgotten", written(x, [[[9], [8], [9]]], [[-9]], ones, ones)

    yield "random", "eleven-tokens", draw(rng, 1, 11, 1, 2)
    yield "random", "three-sequences", draw(rng, 3, 4, 2, 1)


def small(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Draw entries within ±0.5, so that float32 rounding stays small in a large case's sums."""
    return (0.5 * signed(rng, *shape)).round(2)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(
        rng,
        x=small,
        B=small,
        C=small,
        delta=lambda rng, shape: rng.uniform(0.01, 1.5, shape).round(2),
        A=lambda rng, shape: -rng.uniform(0.2, 2, shape).round(2),
    )
    long = draw(rng, 1, int(rng.integers(65, 80)), 2, 3, step=0.1)
    yield "random", "long", long | {name: small(rng, long[name].shape) for name in "xBC"}
