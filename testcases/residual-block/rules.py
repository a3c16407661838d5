"""The constraints of Residual Block."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from grader.generating import Floats, Inputs


def validate(inputs: Inputs) -> None:
    x, stride, c_out = inputs["x"], inputs["stride"], inputs["c_out"]
    assert x.size and c_out > 0 and stride > 0, "the sizes and the stride must be at least 1"
    shape = (len(x), c_out, *x[0, 0, ::stride, ::stride].shape)
    assert inputs["dout"].shape == shape, f"dout must have the result's shape, {shape}"
    assert inputs["dout"].size > c_out or not inputs["training"], "training needs two values"
    state = inputs["parameters"] | inputs["buffers"]
    state = {name: each for name, each in state.items() if each is not None}
    wanted = 5 if stride != 1 or inputs["c_in"] != c_out else 0
    assert sum(name.startswith("shortcut") for name in state) == wanted, (
        "the shortcut's tensors must all be given for a projection, and all be None otherwise"
    )
    for name, each in (state | {"x": x}).items():
        assert (np.abs(each) <= 100).all(), f"an entry of {name} must be within ±100"
        assert "var" not in name or (each >= 0).all(), f"{name} must not be negative"


def unfairness(inputs: Inputs) -> str | None:
    x, stride, state = inputs["x"], inputs["stride"], inputs["parameters"] | inputs["buffers"]

    def layer(x: Floats, conv: str, norm: str, stride: int) -> Floats:
        size = state[f"{conv}.weight"].shape[-1]
        padded = np.pad(x, [(0, 0)] * 2 + [(size // 2, size // 2)] * 2)
        windows = sliding_window_view(padded, (size, size), (2, 3))[:, :, ::stride, ::stride]
        y = np.einsum("nchwij,ocij->nhwo", windows, state[f"{conv}.weight"])
        mean, var = state[f"{norm}.running_mean"], state[f"{norm}.running_var"]
        if inputs["training"]:
            mean, var = y.mean((0, 1, 2)), y.var((0, 1, 2))
        y = (y - mean) / np.sqrt(var + 1e-5) * state[f"{norm}.weight"] + state[f"{norm}.bias"]
        return np.asarray(np.moveaxis(y, -1, 1))

    first = layer(x, "conv1", "bn1", stride)
    if state.get("shortcut.0.weight") is not None:
        x = layer(x, "shortcut.0", "shortcut.1", stride)
    total = x + layer(np.maximum(first, 0), "conv2", "bn2", 1)
    if min(np.abs(first).min(), np.abs(total).min()) < 1e-10:
        return "a value lies at the corner of ReLU, where its gradient is a matter of convention"
    return None
