"""The constraints of Bilinear Resizing. They leave room for positions in float32."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x = inputs["x"]
    assert x.size, "no size may be 0"
    assert (np.abs(x) <= 1).all(), "an entry of x must be from -1 to 1"
    for size in (*x.shape[2:], inputs["height"], inputs["width"]):
        assert 1 <= size <= 16, "H, W, height and width must be from 1 to 16"
