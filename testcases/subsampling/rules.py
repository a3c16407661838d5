"""The constraints of Subsampling."""

from typing import Any


def validate(inputs: dict[str, Any]) -> None:
    counts = inputs["counts"]
    seen = counts[counts != 0]
    assert len(counts) <= 35_000, "there may be at most 35,000 words"
    assert seen.size, "at least one count must be above zero"
    assert ((seen >= 1e-6) & (seen <= 1e15)).all(), "a count must be 0, or from 1e-6 to 1e15"
    assert 1e-12 <= inputs["t"] <= 10, "t must be from 1e-12 to 10"
