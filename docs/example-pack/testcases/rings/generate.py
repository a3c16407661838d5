"""Inputs for Rings: the private test points, once for each step of accuracy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from grader.generating import Case


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", {"points": [[1, 0], [0, -2], [-3, 0]]}
    points = np.loadtxt(Path(__file__).parent / "data/test.csv", delimiter=",")[:, :2]
    for percent in (60, 80, 95):
        yield f"{percent}% right", f"test-{percent}", {"points": points}
