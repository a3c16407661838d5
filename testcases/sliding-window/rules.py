"""The constraints of Sliding-Window Attention."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    Q, K, V = inputs["Q"], inputs["K"], inputs["V"]
    assert Q.size and V.size, "no size may be 0"
    assert 1 <= inputs["window_size"] <= 10_000, "window_size must be from 1 to 10,000"
    assert all((np.abs(each) <= 20).all() for each in (Q, K, V)), "an entry must be within ±20"
    scores = Q @ K.swapaxes(-2, -1) / np.sqrt(Q.shape[-1])
    assert np.abs(scores).max() <= 50, "a score must be within ±50"
