"""Inputs for Sliding-Window Attention. The judge draws `dout`."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.drawing import fresh_from_types
from grader.generating import Case, Inputs, naming, signed

written = naming("Q", "K", "V", "window_size")


def draw(rng: Generator, *shape: int, Dv: int, window: int) -> Inputs:
    Q, K, V = ((2 * signed(rng, *shape[:-1], D)).round(1) for D in (shape[-1], shape[-1], Dv))
    return written(Q, K, V, window)


def stored(rng: Generator) -> Iterator[Case]:
    yield (
        "examples",
        "example-1",
        written([[0]] * 4, [[1], [2], [3], [4]], [[2], [4], [10], [20]], 2),
    )
    K = [[3, 3, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]]
    yield "examples", "example-2", written([[1, 1, 0, 0]] * 3, K, [[5], [10], [0]], 2)

    yield "narrow windows", "own-token-only", draw(rng, 3, 2, Dv=1, window=1)
    yield "narrow windows", "one-feature", draw(rng, 3, 1, Dv=1, window=2)
    yield "narrow windows", "two-of-three", draw(rng, 1, 3, 2, Dv=2, window=2)
    yield "narrow windows", "three-of-five", draw(rng, 5, 2, Dv=3, window=3)
    yield "narrow windows", "square", draw(rng, 3, 3, Dv=3, window=2)
    yield "wide windows", "whole-sequence", draw(rng, 3, 2, Dv=1, window=3)
    yield "wide windows", "wider-than-the-sequence", draw(rng, 3, 2, Dv=1, window=4096)
    yield "wide windows", "one-token", draw(rng, 1, 2, Dv=3, window=2)
    yield "leading sizes", "two-sequences", draw(rng, 2, 4, 3, Dv=1, window=2)
    yield "leading sizes", "sequences-and-heads", draw(rng, 2, 2, 3, 2, Dv=1, window=2)

    Q, V = [[4]] * 4, [[1], [-12], [3], [7]]
    yield "high and low scores", "all-low", written(Q, [[-11], [-11.2], [-10.9], [-11]], V, 2)
    yield "high and low scores", "all-high", written(Q, [[11], [11.2], [10.9], [11]], V, 2)
    yield (
        "high and low scores",
        "best-key-left-behind",
        written(Q, [[12], [-12], [-11.8], [-12]], V, 2),
    )

    yield "random", "ten-tokens", draw(rng, 10, 2, Dv=1, window=7)
    yield "random", "three-leading-sizes", draw(rng, 2, 1, 2, 4, 2, Dv=1, window=3)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng, window_size=[2, 3, 4, 5])
    yield "random", "long", draw(rng, 90, 3, Dv=2, window=int(rng.integers(33, 80)))
