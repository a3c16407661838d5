"""The constraints of Causal and Padding Mask."""

from grader.generating import Inputs


def validate(inputs: Inputs) -> None:
    lengths, max_len = inputs["lengths"], inputs["max_len"]
    assert lengths.size, "there must be at least one sentence"
    assert 1 <= max_len <= 200, "max_len must be from 1 to 200"
    assert ((lengths >= 1) & (lengths <= max_len)).all(), "each length must be from 1 to max_len"
