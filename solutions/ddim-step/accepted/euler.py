"""Takes one Euler step in the ratio of noise to signal."""

from torch import Tensor


def ddim_step(x: Tensor, eps: Tensor, alpha_bar: Tensor, alpha_bar_prev: Tensor) -> Tensor:
    sigma = (alpha_bar.reciprocal() - 1).sqrt()
    sigma_prev = (alpha_bar_prev.reciprocal() - 1).sqrt()
    rescaled = x * alpha_bar.rsqrt()
    return (rescaled + (sigma_prev - sigma) * eps) * alpha_bar_prev.sqrt()
