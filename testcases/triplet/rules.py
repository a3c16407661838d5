"""The constraints of Triplet Loss."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    vectors = np.array([inputs["anchor"], inputs["positive"], inputs["negative"]])
    assert vectors.size, "there must be a triplet, and a feature"
    assert (np.abs(vectors) <= 1000).all(), "each entry must be at most 1,000 in size"
    assert 0 <= inputs["margin"] <= 100, "margin must be from 0 to 100"


def unfairness(inputs: Inputs) -> str | None:
    anchor = inputs["anchor"]
    distances = np.linalg.norm(anchor - [inputs["positive"], inputs["negative"]], axis=2)
    # The epsilon of F.pairwise_distance turns a gradient by up to 1e-6 * sqrt(D) / distance.
    if distances.min() < 0.1 * np.sqrt(anchor.shape[1]) / len(anchor):
        return "a distance is close to 0, where a customary epsilon changes the gradient"
    if np.abs(distances[0] - distances[1] + inputs["margin"]).min() < 1e-3:
        return "a triplet only just meets or misses the margin, where the loss has a corner"
    return None
