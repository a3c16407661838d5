"""Leaves the trick to torch.distributions."""

import torch
from torch import Tensor


def reparameterise(mu: Tensor, logvar: Tensor) -> Tensor:
    return torch.distributions.Normal(mu, logvar.mul(0.5).exp_()).rsample()
