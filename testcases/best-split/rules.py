"""The constraints of The Best Split."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    X, y = inputs["X"], inputs["y"]
    assert (np.abs(X) <= 1e4).all(), "no entry of X may exceed 1e4 in size"
    assert (X[1:] != X[:-1]).any(), "some feature must have two different values"
    assert ((y >= 0) & (y <= 99)).all(), "the classes must lie from 0 to 99"


def unfairness(inputs: Inputs) -> str | None:
    X, y = inputs["X"], inputs["y"]
    values = np.sort(X, 0)
    gaps = np.diff(values, axis=0)
    if ((gaps > 0) & (gaps < 1e-6 + 1e-5 * np.abs(values[1:]))).any():
        return "two values of a feature are so close that rounding could merge them"
    counts = (y[X.argsort(0)][..., None] == np.unique(y)).cumsum(0)
    sides = counts[:-1], counts[-1] - counts[:-1]
    purities = sum(np.square(side).sum(2) / side.sum(2) for side in sides)
    impurities = 1 - np.asarray(purities)[gaps > 0] / len(y)
    if (impurities < impurities.min() + 1e-4).sum() > 1:
        return "two splits are equally good, or so nearly that rounding could decide between them"
    return None
