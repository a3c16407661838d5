from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def affine_forward(x: Array, w: Array, b: Array) -> tuple[Array, Any]:
    """Return (out, cache)."""
    raise NotImplementedError


def affine_backward(dout: Array, cache: Any) -> tuple[Array, Array, Array]:
    """Return (dx, dw, db)."""
    raise NotImplementedError
