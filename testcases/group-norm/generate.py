"""Inputs for Group Norm. The judge draws the parameters and `dout` where a case has none."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.generating import Case, Inputs, naming, signed

written = naming("n_groups", "n_channels", "x", "eps", "parameters", "dout")


def draw(rng: Generator, n_groups: int, *shape: int, power: int = 0) -> Inputs:
    x = (3 * 10.0**power * signed(rng, *shape)).round(1 - power)
    return {"n_groups": n_groups, "n_channels": shape[1], "x": x}


def stored(rng: Generator) -> Iterator[Case]:
    x, parameters = [[[[1]], [[7]]]], {"weight": [2, 1], "bias": [0, 0.5]}
    yield "examples", "example-1", written(1, 2, x, 16, parameters, [[[[1]], [[0]]]])
    x = [[[[0, 0]], [[20, 20]], [[5, 5]], [[5, 5]]]]
    parameters = {"weight": [1, 1, 1, 1], "bias": [0, 0, 0, 0.5]}
    yield "examples", "example-2", written(2, 4, x, None, parameters, None)

    yield "grouping", "two-groups-of-three", draw(rng, 2, 1, 6, 1, 2)
    yield "grouping", "three-groups-of-two", draw(rng, 3, 1, 6, 2, 1)
    yield "grouping", "one-group", draw(rng, 1, 1, 3, 1, 2)
    yield "grouping", "a-group-for-each-channel", draw(rng, 2, 1, 2, 1, 3)

    yield "image shapes", "two-images", draw(rng, 1, 2, 1, 1, 3)
    yield "image shapes", "equal-sizes", draw(rng, 2, 2, 2, 2, 2)
    yield "image shapes", "unequal-sizes", draw(rng, 2, 2, 4, 3, 2)
    yield "image shapes", "one-value-in-a-group", draw(rng, 2, 1, 2, 1, 1)

    yield "small variance", "faint", draw(rng, 1, 1, 2, 1, 2, power=-3)
    yield "small variance", "small-eps", draw(rng, 1, 1, 2, 1, 2, power=-4) | {"eps": 1e-8}
    yield "small variance", "large-eps", draw(rng, 2, 1, 4, 1, 2) | {"eps": 0.5}

    for power in (-6, -2, 2):
        yield "mixed", "scaled", draw(rng, 2, 2, 4, 1, 2, power=power)
    parameters = {"weight": [900, -0.002], "bias": [-700, 0.003]}
    yield (
        "mixed",
        "far-from-zero",
        written(1, 2, [[[[990, 994]], [[997, 991]]]], 90, parameters, None),
    )


def fresh(rng: Generator) -> Iterator[Case]:
    for power in (0, 0, -1, -2, 1, 2):
        n_groups, size, N, H, W = rng.integers(2, 5, 5).tolist()
        eps = {"eps": round(rng.uniform(0.01, 1), 2)} if power % 2 else {}
        yield "mixed", "fresh", draw(rng, n_groups, N, n_groups * size, H, W, power=power) | eps
