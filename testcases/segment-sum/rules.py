"""The constraints of Segment Sum."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x, ids, n_segments = inputs["x"], inputs["ids"], inputs["n_segments"]
    assert x.size, "x must have at least one row and one column"
    assert (np.abs(x) <= 1e4).all(), "each entry of x must be from -10,000 to 10,000"
    assert 1 <= n_segments <= 1000, "n_segments must be from 1 to 1,000"
    assert ((ids >= 0) & (ids < n_segments)).all(), "each id must be from 0 to n_segments - 1"
