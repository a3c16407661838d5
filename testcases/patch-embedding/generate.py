"""Inputs for Patch Embedding. The judge draws the parameters and `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.generating import Case, Inputs, naming, signed

written = naming("patch_size", "in_channels", "embed_dim", "x")


def draw(rng: Generator, size: int, embed_dim: int, *shape: int, power: int = 0) -> Inputs:
    x = (9 * 10.0**power * signed(rng, *shape)).round(1 - power)
    return written(size, shape[1], embed_dim, x)


def stored(rng: Generator) -> Iterator[Case]:
    inputs = written(2, 1, 2, [[[[1, 2, 3, 4], [5, 6, 7, 8]]]])
    inputs["parameters"] = {"proj.weight": [[1, 1, 1, 1], [0, 1, 0, 0]], "proj.bias": [0, 0.5]}
    yield "examples", "example-1", inputs | {"dout": [[[1, 0], [0, 0]]]}
    inputs = written(2, 2, 1, [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]])
    inputs["parameters"] = {"proj.weight": [[0, 10, 0, 0, 1, 0, 0, 0]], "proj.bias": [0]}
    yield "examples", "example-2", inputs

    yield "order of patches", "patches-of-one-pixel", draw(rng, 1, 1, 1, 1, 2, 3)
    yield "order of patches", "square", draw(rng, 2, 1, 1, 1, 4, 4)
    yield "order of patches", "wide", draw(rng, 2, 1, 1, 1, 4, 6)
    yield "order of patches", "tall", draw(rng, 2, 2, 1, 1, 6, 2)

    yield "order within a patch", "one-patch", draw(rng, 3, 1, 1, 1, 3, 3)
    yield "order within a patch", "three-channels", draw(rng, 2, 2, 1, 3, 2, 2)
    yield "order within a patch", "channels-and-patches", draw(rng, 2, 1, 1, 2, 2, 4)

    yield "batches and sizes", "two-images", draw(rng, 2, 3, 2, 1, 2, 4)
    yield "batches and sizes", "one-pixel", draw(rng, 1, 2, 3, 2, 1, 1)
    yield "batches and sizes", "square-result", draw(rng, 2, 4, 2, 2, 4, 4)

    for power in (-4, -2, 2):
        yield "mixed", "scaled", draw(rng, 2, 2, 1, 2, 4, 2, power=power)
    inputs = draw(rng, 1, 2, 1, 2, 1, 2)
    inputs["parameters"] = {"proj.weight": [[900, -700], [0.002, 0]], "proj.bias": [-800, 0.003]}
    yield "mixed", "uneven-weights", inputs


def fresh(rng: Generator) -> Iterator[Case]:
    for size in (1, 2, 2, 3, 4):
        N, C, embed_dim = rng.integers(2, 4, 3).tolist()
        H, W = (size * rng.choice([2, 3, 4], 2, replace=False)).tolist()
        yield "mixed", "fresh", draw(rng, size, embed_dim, N, C, H, W)
