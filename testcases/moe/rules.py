"""The constraints of Mixture of Experts."""

import numpy as np

from grader.generating import Floats, Inputs


def linear(inputs: Inputs, layer: str) -> Floats:
    weight, bias = (inputs["parameters"][f"{layer}.{part}"] for part in ("weight", "bias"))
    return np.asarray(inputs["x"] @ weight.T + bias)


def lead(inputs: Inputs) -> float:
    """Return the smallest lead that a chosen expert has over one that is left out."""
    ranked, k = np.sort(-linear(inputs, "router")), inputs["top_k"]
    return float(np.diff(ranked)[..., k - 1 : k].min(initial=np.inf))


def validate(inputs: Inputs) -> None:
    assert inputs["x"].size and inputs["d_ff"] > 0, "no size may be 0"
    assert 1 <= inputs["top_k"] <= inputs["num_experts"], "top_k must be from 1 to num_experts"
    for each in (inputs["x"], *inputs["parameters"].values(), linear(inputs, "router")):
        assert (np.abs(each) <= 50).all(), "an entry or a score must be within ±50"
    assert lead(inputs) > 0, "no chosen expert may tie with one that is left out"


def unfairness(inputs: Inputs) -> str | None:
    if lead(inputs) < 1e-4:
        return "two scores are so close that rounding may decide which expert is chosen"
    if any(
        abs(linear(inputs, f"experts.{e}.0")).min() < 1e-9 for e in range(inputs["num_experts"])
    ):
        return "a hidden value lies at the corner of ReLU"
    return None
