"""Calls the learner's pair. The cache passes from one to the other, and may be anything."""

from typing import Any


def run(submission: Any, x: Any, w: Any, b: Any, dout: Any) -> dict[str, Any]:
    out, cache = submission.affine_forward(x, w, b)
    # As in a network, another layer runs in between, so state kept outside the cache is lost.
    submission.affine_forward(x + 1, w + 1, b + 1)
    dx, dw, db = submission.affine_backward(dout, cache)
    return {"out": out, "dx": dx, "dw": dw, "db": db}
