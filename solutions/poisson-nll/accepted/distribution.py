"""Asks torch.distributions for the log-probabilities, and autograd for the gradient."""

from typing import Any

import torch
from torch import Tensor


def poisson_nll(X: Tensor, y: Tensor, theta: Tensor) -> dict[str, Tensor]:
    theta = theta.clone().requires_grad_()
    poisson: Any = torch.distributions.Poisson(torch.exp(X @ theta))
    loss = -poisson.log_prob(y).sum()
    (grad,) = torch.autograd.grad(loss, theta)
    return {"loss": loss, "grad": grad}
