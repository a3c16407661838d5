"""The constraints that the declared shapes cannot state."""

from typing import Any


def validate(inputs: dict[str, Any]) -> None:
    x, w = inputs["x"], inputs["w"]
    assert x.size and w.size, "every size must be at least 1"
    assert x.ndim >= 2, "x must have two or more axes"
    assert x[0].size == len(w), "each example must hold D numbers"
