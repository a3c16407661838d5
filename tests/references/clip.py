from typing import Literal

import torch
from jaxtyping import Float64
from torch import Tensor


def clip(
    grads: list[Float64[Tensor, "_"]], most: float, norm: Literal[1, 2] = 2
) -> dict[str, float]:
    """Scale the gradients in place to a norm of at most `most`. Return it `before` and `after`."""
    assert most > 0
    before = float(torch.cat(grads).norm(norm))
    for grad in grads:
        grad *= min(1, most / (before + 1e-6))
    return {"before": before, "after": float(torch.cat(grads).norm(norm))}
