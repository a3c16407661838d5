"""One example at a time, with a dict for a cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def affine_forward(x: Array, w: Array, b: Array) -> tuple[Array, Any]:
    return np.stack([example.ravel() @ w + b for example in x]), {"x": x, "w": w}


def affine_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    x, w = cache["x"], cache["w"]
    dx, dw, db = np.zeros_like(x), np.zeros_like(w), np.zeros(w.shape[1])
    for n, row in enumerate(dout):
        dx[n] = (w @ row).reshape(x[n].shape)
        dw += np.outer(x[n], row)
        db += row
    return dx, dw, db
