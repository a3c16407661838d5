"""The constraints of the forward process."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x0, t, noise, betas = (inputs[name] for name in ("x0", "t", "noise", "betas"))
    assert x0.size, "x0 must have no size of 0"
    assert np.abs([x0, noise]).max() <= 10, "x0 and noise must be from -10 to 10"
    assert 1 <= len(betas) <= 1000, "T must be from 1 to 1000"
    assert ((betas >= 1e-4) & (betas <= 0.999)).all(), "each beta must be from 0.0001 to 0.999"
    assert ((t >= 0) & (t < len(betas))).all(), "each step must be from 0 to T - 1"
