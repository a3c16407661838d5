"""Gathers the terms in x and in eps, and never forms the clean sample."""

from torch import Tensor


def ddim_step(x: Tensor, eps: Tensor, alpha_bar: Tensor, alpha_bar_prev: Tensor) -> Tensor:
    of_x = (alpha_bar_prev / alpha_bar) ** 0.5
    of_eps = (1 - alpha_bar_prev) ** 0.5 - of_x * (1 - alpha_bar) ** 0.5
    result: Tensor = of_x * x + of_eps * eps
    return result
