"""Asks torch.distributions for both log-probabilities, over an (N, G, J) tensor."""

from typing import Any

import torch
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    prior: Any = torch.distributions.MultivariateNormal(torch.zeros_like(grid[0]), Sigma)
    answers: Any = torch.distributions.Bernoulli(logits=grid @ A.T + b)
    joint = answers.log_prob(Y[:, None, :]).sum(dim=2) + prior.log_prob(grid)
    posterior = torch.log_softmax(joint, dim=1).exp()
    return {"f": posterior.sum(dim=0), "r": (posterior.T @ Y).T}
