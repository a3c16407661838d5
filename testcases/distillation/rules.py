"""The constraints of Knowledge Distillation."""

import numpy as np

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    student, teacher = inputs["student"], inputs["teacher"]
    assert len(student) and student.shape[1] >= 2, "there must be a row, and at least two classes"
    assert (np.abs([student, teacher]) <= 50).all(), "each logit must be at most 50 in size"
    assert 0.5 <= inputs["temperature"] <= 20, "temperature must be from 0.5 to 20"
