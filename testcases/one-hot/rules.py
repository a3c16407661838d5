"""The constraints of One-Hot Encoding."""

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    ids, n_classes = inputs["ids"], inputs["n_classes"]
    assert ids.ndim and ids.size, "ids must have at least one axis, and at least one id"
    assert 1 <= n_classes <= 1000, "n_classes must be from 1 to 1,000"
    assert ((ids >= 0) & (ids < n_classes)).all(), "each id must be from 0 to n_classes - 1"
