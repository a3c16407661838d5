"""Score predictions by the private labels, which never reach a student's code."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TEST = np.loadtxt(Path(__file__).parent / "data/test.csv", delimiter=",", dtype=np.float32)
RINGS = {(1, 0): 0, (0, -2): 1, (-3, 0): 2} | {(x, y): ring for x, y, ring in TEST.tolist()}


def validate(given: dict[str, Any]) -> None:
    assert all((x, y) in RINGS for x, y in given["points"].tolist()), "each point needs a label"


def check(
    given: dict[str, Any], expected: NDArray[Any], actual: NDArray[Any], goal: float
) -> str | tuple[str, str] | None:
    accuracy = np.mean(actual == [RINGS[x, y] for x, y in given["points"].tolist()])
    if accuracy >= goal:
        return None
    message = f"{accuracy:.0%} are right, and {goal:.0%} must be."
    return ("least-likely", message) if accuracy < 0.1 else message
