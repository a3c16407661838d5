"""The constraints of AdamW."""

from typing import Any

import numpy as np

Inputs = dict[str, Any]
_DEFAULTS = {"lr": 1e-3, "betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0.01}


def validate(inputs: Inputs) -> None:
    params, grads, settings = inputs["params"], inputs["grads"], _DEFAULTS | inputs["settings"]
    groups, schedule, curvature = inputs["groups"], inputs["schedule"], inputs["curvature"]
    assert params and grads, "there must be at least one parameter and one step"
    assert 1 <= inputs["repeats"] * len(grads) <= 10_000, "there must be from 1 to 10,000 steps"
    for p in params:
        assert p.ndim and p.size, "a parameter must have at least one dimension and one entry"
        assert np.isfinite(p).all(), "the parameters must be finite"
    for row in grads if curvature is None else [*grads, curvature]:
        assert len(row) == len(params), "a step, and curvature, need an item for each parameter"
        for p, item in zip(params, row, strict=True):
            assert item is None or item.shape == p.shape, "an item must have its parameter's shape"
            assert item is None or np.abs(item).max() <= 1e100, "no gradient may be beyond ±1e100"

    assert settings["lr"] > 0 and 0 < settings["eps"] < np.inf, "lr and eps must be above 0"
    assert all(0 <= beta < 1 for beta in settings["betas"]), (
        "a beta must be at least 0, and below 1"
    )
    for group in (settings, *(groups or ())):
        for name in ("lr", "weight_decay"):
            assert 0 <= group.get(name, 0) < np.inf, f"{name} must not be negative"
    if groups is not None:
        members = sorted(i for group in groups for i in group["params"])
        assert members == list(range(len(params))), "each parameter must be in exactly one group"
    if schedule is not None:
        assert len(schedule) == len(grads), "schedule must have a factor for each step"
        assert all(0 <= factor < np.inf for factor in schedule), "a rate must not be negative"


def unfairness(inputs: Inputs) -> str | None:
    for group in inputs.get("groups") or [{"params": range(len(inputs["params"]))}]:
        for i in group["params"]:
            if reason := _doubt_on_path(inputs, i, _DEFAULTS | inputs["settings"] | group):
                return reason
    return None


def _doubt_on_path(inputs: Inputs, i: int, settings: Inputs) -> str | None:
    """Follows one parameter, and adds up how far other right solutions could stray from it."""
    p, (beta1, beta2), eps = np.asarray(inputs["params"][i]), settings["betas"], settings["eps"]
    schedule = inputs.get("schedule") or [1] * len(inputs["grads"])
    curvature = inputs["curvature"][i] if inputs.get("curvature") else 0
    m = v = by_eps = by_float32 = np.zeros(p.shape)
    t = 0
    steps = zip(inputs["grads"], schedule, strict=True)
    for row, factor in (step for step in steps for _ in range(inputs.get("repeats", 1))):
        if row[i] is None:
            continue
        g, lr, t = row[i] + curvature * p, settings["lr"] * factor, t + 1
        if lr * settings["weight_decay"] > 1:
            return "the decay overshoots zero, which can magnify rounding errors"
        m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g**2
        pull = lr * m / (1 - beta1**t) * np.sqrt(1 - beta2**t)
        move = pull / (np.sqrt(v) + eps * np.sqrt(1 - beta2**t))
        p = p - lr * settings["weight_decay"] * p - move
        by_eps = by_eps + np.abs(move - pull / (np.sqrt(v) + eps))
        by_float32 = by_float32 + 3e-8 * np.abs(move) * (1 / (1 - beta1) + 0.5 / (1 - beta2))
        allowed = 1e-5 * (1 + np.abs(p))
        if (by_eps > 0.05 * allowed).any():
            return "the result depends on whether eps is added before or after the correction"
        if (by_float32 > allowed).any():
            return "bias corrections worked out in float32 could exceed the tolerance"
    return None
