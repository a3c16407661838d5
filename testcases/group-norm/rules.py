"""The constraints of Group Norm."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    assert inputs["x"].size, "no size may be 0"
    assert inputs["n_groups"] >= 1, "n_groups must be at least 1"
    assert inputs["n_channels"] % inputs["n_groups"] == 0, "n_groups must divide n_channels"
    assert 1e-8 <= inputs["eps"] <= 100, "eps must be from 1e-8 to 100"
    for each in (inputs["x"], *inputs["parameters"].values()):
        assert (np.abs(each) <= 1000).all(), "an entry of x or of a parameter must be within ±1000"


def unfairness(inputs: Inputs) -> str | None:
    groups = inputs["x"].reshape(len(inputs["x"]) * inputs["n_groups"], -1)
    if (np.abs(groups.mean(1)) > 1e4 * np.sqrt(groups.var(1) + inputs["eps"])).any():
        return "a group's spread is so small beside its mean that rounding moves it"
    return None
