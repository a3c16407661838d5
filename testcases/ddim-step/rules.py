"""The constraints of a DDIM step."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x, level = inputs["x"], inputs["alpha_bar"]
    assert x.ndim and x.size, "x must have an axis, and no size of 0"
    assert np.abs([x, inputs["eps"]]).max() <= 100, "x and eps must be from -100 to 100"
    assert 1e-5 <= level <= 0.9999, "alpha_bar must be from 0.00001 to 0.9999"
    assert level <= inputs["alpha_bar_prev"] <= 1, "alpha_bar_prev must be from alpha_bar to 1"
