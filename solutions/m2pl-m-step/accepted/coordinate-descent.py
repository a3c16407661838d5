"""Improves one parameter of one item at a time, each with its own bound on the curvature."""

import math

import torch
from torch import Tensor


def m2pl_m_step(grid: Tensor, f: Tensor, r: Tensor, free: Tensor, lam: float) -> dict[str, Tensor]:
    design = torch.cat([grid, grid.new_ones(len(grid), 1)], dim=1)
    curvatures = (f @ design**2 / 4).tolist()
    K = grid.shape[1]
    fitted = grid.new_zeros(len(r), K + 1)
    for weights, right, is_free in zip(fitted, r, free, strict=True):
        moved = math.inf
        while moved > 1e-8:
            before = weights.clone()
            for k in [*is_free.nonzero()[:, 0].tolist(), K]:
                slope = float((f * torch.sigmoid(design @ weights) - right) @ design[:, k])
                target = float(weights[k]) - slope / curvatures[k]
                threshold = lam / curvatures[k] if k < K else 0
                weights[k] = math.copysign(max(abs(target) - threshold, 0), target)
            moved = float((weights - before).abs().max())
    return {"A": fitted[:, :K], "b": fitted[:, K]}
