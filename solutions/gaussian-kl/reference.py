"""The KL divergence of independent normal distributions from the standard normal."""

from torch import Tensor


def gaussian_kl(mu: Tensor, logvar: Tensor) -> Tensor:
    variance = logvar.exp()
    costs = (mu**2 + variance - 1 - logvar) / 2
    return costs.sum(1).mean()
