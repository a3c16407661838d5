"""The constraints of Masked Mean."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x, lengths = inputs["x"], inputs["lengths"]
    assert x.size, "each size of x must be at least 1"
    assert (np.abs(x) <= 1e4).all(), "each entry of x must be from -10,000 to 10,000"
    assert ((lengths >= 1) & (lengths <= x.shape[1])).all(), "each length must be from 1 to T"
