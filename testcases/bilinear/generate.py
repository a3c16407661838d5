"""Inputs for Bilinear Resizing. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.generating import Case, Inputs, naming, signed

written = naming("x", "height", "width")


def draw(rng: Generator, shape: tuple[int, ...], height: int, width: int) -> Inputs:
    return written(signed(rng, *shape).round(2), height, width)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([[[[0, 0.8]]]], 1, 4) | {"dout": [[[[0, 1, 0, 0]]]]}
    yield "examples", "example-2", written([[[[0, 0.2, 1], [0.4, 0.6, 0.2]]]], 1, 2)

    yield "enlarging", "doubled", draw(rng, (1, 1, 2, 2), 4, 4)
    yield "enlarging", "taller", draw(rng, (1, 1, 3, 2), 5, 2)
    yield "enlarging", "wider", draw(rng, (1, 1, 2, 3), 2, 7)

    yield "shrinking", "halved", draw(rng, (1, 1, 4, 4), 2, 2)
    yield "shrinking", "uneven", draw(rng, (1, 1, 3, 5), 2, 3)
    yield "shrinking", "pixels-skipped", draw(rng, (1, 1, 1, 7), 1, 2)

    yield "sizes of one", "from-one-pixel", draw(rng, (1, 1, 1, 1), 2, 3)
    yield "sizes of one", "to-one-pixel", draw(rng, (1, 1, 3, 4), 1, 1)
    yield "sizes of one", "column-to-row", draw(rng, (1, 1, 4, 1), 1, 3)

    yield "both axes", "same-size", draw(rng, (1, 1, 2, 3), 2, 3)
    yield "both axes", "taller-and-narrower", draw(rng, (1, 1, 2, 4), 3, 3)
    yield "both axes", "images-and-channels", draw(rng, (2, 3, 3, 2), 2, 3)

    yield "mixed", "long", draw(rng, (1, 1, 1, 16), 2, 8)
    yield "mixed", "wide", draw(rng, (1, 1, 1, 6), 2, 13)
    yield "mixed", "tall", draw(rng, (1, 2, 5, 2), 16, 1)
    yield "mixed", "faint", written([[[[0.004, -0.0004], [1, -1]]]], 3, 4)


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(6):
        N, C = rng.integers(1, 4, 2).tolist()
        H, W, height, width = rng.choice(range(2, 9), 4, replace=False).tolist()
        yield "mixed", "fresh", draw(rng, (N, C, H, W), height, width)
