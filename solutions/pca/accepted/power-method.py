"""Finds one component at a time from a high power of the matrix, and then removes it."""

import torch
from torch import Tensor


def pca(X: Tensor, k: int) -> tuple[Tensor, Tensor, Tensor]:
    centred = X - X.mean(0)
    rest, found = centred, []
    for _ in range(k):
        power = rest.T @ rest
        for _ in range(12):
            power = power @ power
            power = power / power.norm()
        longest = power[power.norm(dim=1).argmax()]
        direction = longest / longest.norm()
        found.append(direction)
        rest = rest - torch.outer(rest @ direction, direction)
    components = torch.stack(found)
    scores = centred @ components.T
    return components, scores.square().sum(0) / (len(X) - 1), scores
