"""The constraints of Area Under the ROC Curve."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    scores, labels = inputs["scores"], inputs["labels"]
    assert len(scores) <= 1000, "there may be at most 1000 scores"
    assert (np.abs(scores) <= 1e6).all(), "no score may exceed 1e6 in size"
    assert set(labels.tolist()) == {0, 1}, "labels must hold both 0 and 1, and nothing else"


def unfairness(inputs: Inputs) -> str | None:
    distinct = np.unique(inputs["scores"])
    if (np.diff(distinct) < 1e-6 + 2e-5 * np.abs(distinct[1:])).any():
        return "two scores are so close that float32, or isclose, could take them for a tie"
    return None
