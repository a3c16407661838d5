"""The constraints of Covariance Matrix."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    x = inputs["x"]
    assert x.size and len(x) >= 2, "x must have at least two rows and one column"
    assert (np.abs(x) <= 1e3).all(), "each entry of x must be from -1,000 to 1,000"


def unfairness(inputs: Inputs) -> str | None:
    # The textbook centring matrix, I - 1/N, is in float32 if it is made with torch.eye.
    x = inputs["x"]
    sizes = np.sqrt((x**2).mean(0))
    if (np.outer(sizes, sizes) > 5 * (1 + np.abs(np.cov(x.T)))).any():
        return "the entries are large beside a covariance, so a float32 constant may move it"
    return None
