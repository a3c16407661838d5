"""Uses step 1's F.softplus form, an explicit inverse, and a prior normalised over the grid."""

import torch
import torch.nn.functional as F
from torch import Tensor


def m2pl_e_step(Y: Tensor, A: Tensor, b: Tensor, Sigma: Tensor, grid: Tensor) -> dict[str, Tensor]:
    z = grid @ A.T + b
    prior = torch.exp(-0.5 * torch.einsum("gk,kl,gl->g", grid, torch.inverse(Sigma), grid))
    joint = Y @ z.T - F.softplus(z).sum(dim=1) + torch.log(prior / prior.sum())
    posterior = torch.exp(joint - torch.logsumexp(joint, dim=1, keepdim=True))
    return {"f": posterior.sum(dim=0), "r": torch.einsum("ij,ig->jg", Y, posterior)}
