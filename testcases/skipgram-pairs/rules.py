"""The constraints of Skip-gram Pairs, and a check for the right pairs in the wrong order."""

from typing import Any

import numpy as np

Inputs = dict[str, Any]


def validate(inputs: Inputs) -> None:
    token_ids, window = inputs["token_ids"], inputs["window"]
    T = len(token_ids)
    assert T <= 1500, "there may be at most 1,500 tokens"
    assert ((token_ids >= 0) & (token_ids <= 10**15)).all(), "every id must be from 0 to 1e15"
    assert 0 <= window <= 1000, "window must be from 0 to 1,000"
    assert 2 * np.minimum(np.arange(T), window).sum() <= 20_000, "there may be at most 20,000 pairs"


def check(inputs: Inputs, expected: Any, actual: Any) -> tuple[str, str] | None:
    if np.array_equal(actual, expected):
        return None
    if np.array_equal(actual[np.lexsort(actual.T)], expected[np.lexsort(expected.T)]):
        return "wrong-order", "These are the right pairs, in another order."
    return None
