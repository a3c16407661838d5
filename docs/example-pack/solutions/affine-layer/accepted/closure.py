"""The cache is a function, which the driver never looks into."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def affine_forward(x: Array, w: Array, b: Array) -> tuple[Array, Any]:
    rows = x.reshape(len(x), len(w))

    def backward(dout: Array) -> tuple[Array, Array, Array]:
        dx = np.einsum("nm,dm->nd", dout, w).reshape(x.shape)
        return dx, np.einsum("nd,nm->dm", rows, dout), np.einsum("nm->m", dout)

    return np.einsum("nd,dm->nm", rows, w) + b, backward


def affine_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    dx, dw, db = cache(dout)
    return dx, dw, db
