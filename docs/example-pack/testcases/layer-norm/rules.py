"""The constraints of Layer Norm."""

from typing import Any


def validate(inputs: dict[str, Any]) -> None:
    N, D = inputs["x"].shape
    assert N >= 1 and D >= 2, "N must be at least 1, and D at least 2"
    assert inputs["eps"] >= 1e-6, "eps must be at least 1e-6"
