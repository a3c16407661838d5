"""The constraints of the GAN losses."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    for name in ("real_logits", "fake_logits"):
        assert inputs[name].size, "N and M must be at least 1"
        assert np.abs(inputs[name]).max() <= 20, "each logit must be from -20 to 20"


def unfairness(inputs: Inputs) -> str | None:
    if not (inputs["real_logits"].all() and inputs["fake_logits"].all()):
        return "a logit is exactly 0, where a formula with abs or clamp has another gradient"
    return None
