"""A learner's own input, as people type and print it."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.frontends.asking.notation import BadNotation, read

NAMES = ["x", "y"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("torch.tensor([[1.0, 0.0]])", [[1, 0]]),
        ("[[1., 0.], [.5, -2e-3],]", [[1, 0], [0.5, -0.002]]),
        ("tensor([[ 1., -2.],\n        [ 3.,  4.]], dtype=torch.float64)", [[1, -2], [3, 4]]),
        ("tensor([0.5], device='cuda:0', grad_fn=<MulBackward0>)", [0.5]),
        ("Parameter containing:\ntensor([1.], requires_grad=True)", [1]),
        ("tensor([], size=(0, 2))", {"shape": [0, 2]}),
        ("torch.LongTensor([1, 2]).to('cpu').double()", [1, 2]),
        ("np.array([np.float64(1.5), float('-inf'), torch.inf])", [1.5, -math.inf, math.inf]),
        ("[[ 1. -2.]\n [ 3.  4.]]", [[1, -2], [3, 4]]),
        ("[3 - 2, 3 -2, 1 / 4, 2**-1]", [1, 1, 0.25, 0.5]),
        ("(1, 1)", [1, 1]),
        ("(1,)", [1]),
        ("1, 1", [1, 1]),
        ("[1, 2],", [1, 2]),
        ("0.5,  # it's [the rate", 0.5),
        ("[True, false]", [True, False]),
        ("[−1,\xa02]", [-1, 2]),
        ("torch.zeros(1, 2, dtype=torch.float64)", [[0, 0]]),
        ("np.ones((2,))", [1, 1]),
        ("torch.eye(2)", [[1, 0], [0, 1]]),
        ("torch.arange(1, 3)", [1, 2]),
        ("{mode = 'a [1 2] {b = 1}', \"on\" = True}", {"mode": "a [1 2] {b = 1}", "on": True}),
        ("dict(p=.5)", {"p": 0.5}),
        ('"“a” − b"', "“a” − b"),
        ("“train”", "train"),
    ],
)
def test_a_value(text, value):
    assert read(f"x = {text}\ny = 1.", NAMES) == {"x": value, "y": 1}


@pytest.mark.parametrize(
    "text",
    [
        "x = [1]\ny = 2",
        "\ufeffx = [1]\r\ny = 2\r\n",
        "import torch\n\n    x = torch.tensor([1]),\n    y = 2,",
        "x=[1], y=2",
        "x = [1]; y = 2",
        "x, y = [1], 2",
        "[1], 2",
        "[1]\n2",
        "loss([1], y=2)",
        "{'x': [1], 'y': 2}",
    ],
)
def test_the_arguments_together(text):
    assert read(text, NAMES) == {"x": [1], "y": 2}


@given(
    arrays.arrays(float, arrays.array_shapes(max_dims=4, max_side=3), elements=st.integers(-99, 99))
)
@settings(max_examples=30)
def test_what_numpy_prints_reads_back(array):
    for text in (str(array / 4), repr(array / 4)):
        assert np.array_equal(read(f"x = {text}", NAMES)["x"], array / 4)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("x = 1\ny = [1", "Line 2: '\\[' was never closed"),
        ("x = torch.randn(3)", "write out the value of torch.randn"),
        ("x = __import__('os').getpid()", "nothing is run"),
        ("x = [0] * 10**9", "nothing is run"),
        ("x = 9**9**9", "nothing is run"),
        ("x = 1 / 0", "nothing is run"),
        ("x = torch.zeros(10000, 10000)", "over 100,000"),
        ("x = tensor([1., ..., 2.])", "not printed"),
        (f"x = {np.zeros((40, 40))}", "not printed"),
        ("x = 1\nx = 2", "Line 2: x is given twice"),
        ("1, 2, 3", "more values than arguments"),
        ("for x in y: pass", "name = value"),
        ("x = " + "-" * 50_000 + "1", "nested"),
        ("x = \0", "not text|null bytes"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_what_cannot_be_read_is_explained(text, told):
    with pytest.raises(BadNotation, match=told):
        read(text, NAMES)


@pytest.mark.parametrize("piece", ['\\"', "a.", "'\\'.", '"=" . ', "grad_fn=<"])
def test_the_longest_text_that_repeats_itself_is_refused(piece):
    """A parser that is quadratic in time or in memory would not get through these."""
    with pytest.raises(BadNotation):
        read(piece * (99_000 // len(piece)) + "a = 1", ["x"])
