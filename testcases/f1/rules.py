"""The constraints of Macro F1 Score."""

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    n_classes = inputs["n_classes"]
    assert 1 <= n_classes <= 100, "n_classes must lie from 1 to 100"
    for name in ("pred", "labels"):
        ids = inputs[name]
        assert ids.size, f"{name} must not be empty"
        assert ((ids >= 0) & (ids < n_classes)).all(), f"{name} must lie from 0 to n_classes - 1"
