"""The constraints of the KL term."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    assert inputs["mu"].size, "N and D must be at least 1"
    assert np.abs(inputs["mu"]).max() <= 1000, "mu must be from -1000 to 1000"
    assert np.abs(inputs["logvar"]).max() <= 20, "logvar must be from -20 to 20"
