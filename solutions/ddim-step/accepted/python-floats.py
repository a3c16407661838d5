"""Works out the four weights as Python's floats."""

import math

from torch import Tensor


def ddim_step(x: Tensor, eps: Tensor, alpha_bar: Tensor, alpha_bar_prev: Tensor) -> Tensor:
    signal, noise = math.sqrt(alpha_bar), math.sqrt(1 - alpha_bar)
    new_signal, new_noise = math.sqrt(alpha_bar_prev), math.sqrt(1 - alpha_bar_prev)
    denoised = x - noise * eps
    estimate = denoised / signal
    kept = new_signal * estimate
    return kept + new_noise * eps
