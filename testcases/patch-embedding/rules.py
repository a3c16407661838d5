"""The constraints of Patch Embedding."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x, size = inputs["x"], inputs["patch_size"]
    assert x.size and size > 0 and inputs["embed_dim"] > 0, "no size may be 0"
    assert x.shape[2] % size == x.shape[3] % size == 0, "H and W must be multiples of patch_size"
    for each in (x, *inputs["parameters"].values()):
        assert (np.abs(each) <= 1000).all(), "an entry of x or of a parameter must be within ±1000"
