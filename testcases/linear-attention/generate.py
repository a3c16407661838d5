"""Inputs for Linear Attention. The judge draws `dout`."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types
from grader.generating import Case, Inputs, naming, signed

written = naming("Q", "K", "V")


def draw(rng: Generator, *shape: int, Dv: int, centre: float = 0) -> Inputs:
    Q, K = (centre + 2 * signed(rng, 2, *shape)).round(1)
    return written(Q, K, (3 * signed(rng, *shape[:-1], Dv)).round(1))


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[1, 1], [1, 2]], [[1, 1], [2, 7]], [[8, 0], [0, 4]])
    yield "examples", "example-2", written([[1]] * 3, [[-1], [1], [-2]], [[10], [0], [-5]])

    yield "running sums", "one-token", draw(rng, 1, 2, Dv=3)
    yield "running sums", "one-feature", draw(rng, 2, 1, Dv=1)
    yield "running sums", "two-tokens", draw(rng, 1, 2, 3, Dv=1)
    yield "running sums", "square", draw(rng, 3, 3, Dv=3)
    yield "running sums", "five-tokens", draw(rng, 5, 2, Dv=3)

    yield "feature map", "positive", draw(rng, 3, 2, Dv=1, centre=7)
    yield "feature map", "negative", draw(rng, 3, 2, Dv=1, centre=-2.5)
    low = [[-10], [-9], [-9.5]]
    yield "feature map", "tiny-weights", written(low, low, [[4], [-2], [1]])
    yield "feature map", "small-weights", draw(rng, 3, 2, Dv=1, centre=-7.5)
    near_zero = [[0.04, -0.04], [-0.004, 0.004]]
    yield "feature map", "near-zero", written([[1, -2], [-1, 3]], near_zero, [[9], [-9]])

    yield "leading sizes", "two-sequences", draw(rng, 2, 4, 3, Dv=1)
    yield "leading sizes", "sequences-and-heads", draw(rng, 2, 2, 3, 2, Dv=1)

    yield "random", "ten-tokens", draw(rng, 10, 2, Dv=1)
    yield "random", "three-leading-sizes", draw(rng, 2, 1, 2, 3, 2, Dv=2)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    yield "random", "long", draw(rng, int(rng.integers(70, 100)), 3, Dv=2)
