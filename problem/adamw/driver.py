"""Builds the optimiser as a training script would, and records the parameters after each step."""

from typing import Any

import torch
from torch import Tensor, nn


def run(submission: Any, *arguments: Any) -> list[list[Tensor]]:
    # State that is made without a dtype then matches the parameters, as it does in float32.
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        return _train(submission.AdamW, *arguments)
    finally:
        torch.set_default_dtype(before)


def _train(
    AdamW: Any,
    values: list[Tensor],
    grads: list[list[Tensor | None]],
    settings: dict[str, Any],
    groups: list[dict[str, Any]] | None = None,
    schedule: list[float] | None = None,
    curvature: list[Tensor] | None = None,
    repeats: int = 1,
) -> list[list[Tensor]]:
    params = [nn.Parameter(value) for value in values]
    grouped = [each | {"params": [params[i] for i in each["params"]]} for each in groups or ()]
    optimizer = AdamW(grouped or (p for p in params), **settings)
    if not isinstance(optimizer, torch.optim.Optimizer):
        raise TypeError("AdamW must be a subclass of torch.optim.Optimizer.")
    rates = [(settings | group).get("lr", 1e-3) for group in groups or [{}]]

    history = []
    for step, row in enumerate(grads):
        if schedule:
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * schedule[step]
        for _ in range(repeats):
            for i, (p, grad) in enumerate(zip(params, row, strict=True)):
                if grad is None:
                    p.grad = None
                else:  # a new tensor each time, since a step may overwrite it or keep it
                    p.grad = grad + curvature[i] * p.detach() if curvature else grad.clone()
            optimizer.step()
        history.append([p.detach().clone() for p in params])
    return history
