"""Inputs for AdamW: each idea on its own in a shown group, then all of them mixed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from rules import unfairness

from grader.generating import Case, Inputs, decades, signed, until_fair

PLAIN = {"lr": 0.1, "betas": (0.6, 0.8), "eps": 1e-8, "weight_decay": 0.0}
DECAYING = PLAIN | {"weight_decay": 0.5}
# With beta2 = 0 there is no correction of v, and so only one place for eps.
UNCORRECTED = PLAIN | {"betas": (0.6, 0.0)}


def written(params: Any, grads: Any, settings: Inputs, **more: Any) -> Inputs:
    return {"params": params, "grads": grads, "settings": settings} | more


def without(settings: Inputs, name: str) -> Inputs:
    return {key: value for key, value in settings.items() if key != name}


@until_fair(unfairness)
def draw(
    rng: Generator,
    steps: int,
    settings: Inputs = DECAYING,
    shapes: Sequence[tuple[int, ...]] = ((2,),),
    missing: Sequence[tuple[int, int]] = (),
    **more: Any,
) -> Inputs:
    """`missing` holds each (step, parameter) that has no gradient."""

    def tensors() -> list[Any]:
        return [(2 * signed(rng, *shape)).round(2) for shape in shapes]

    grads = [tensors() for _ in range(steps)]
    for step, i in missing:
        grads[step][i] = None
    return written(tensors(), grads, settings, **more)


def stored(rng: Generator) -> Iterator[Case]:
    first = written([[2, -1]], [[[4, 0]]] * 2, {"lr": 0.1, "weight_decay": 0.5})
    yield "examples", "example-1", first
    settings = {"lr": 0.1, "betas": (0.5, 0.75), "weight_decay": 1}
    groups: list[Inputs] = [{"params": [0]}, {"params": [1], "lr": 0.5, "weight_decay": 0}]
    second = written([[1], [1]], [[[3], None], [[3], [-2]]], settings, groups=groups)
    yield "examples", "example-2", second

    for steps, name in ((1, "one-step"), (2, "two-steps"), (5, "five-steps")):
        yield "no decay", name, draw(rng, steps, PLAIN)
        yield "weight decay", f"{name}-decaying", draw(rng, steps)
    yield "no decay", "long-memory", draw(rng, 4, PLAIN | {"betas": (0.9, 0.99)})
    yield "no decay", "zero-beta1", draw(rng, 3, PLAIN | {"betas": (0, 0.7)})
    yield "weight decay", "zero-gradients", written([[2, -1]], [[[0, 0]]] * 2, DECAYING)
    yield "weight decay", "coasting", written([[0, 1]], [[[1, -2]], [[0, 0]], [[0, 0]]], DECAYING)
    yield "weight decay", "strong-decay", draw(rng, 3, PLAIN | {"weight_decay": 3})

    yield "several parameters", "one-shape", draw(rng, 2, shapes=[(2,), (2,)])
    yield "several parameters", "weight-and-bias", draw(rng, 3, shapes=[(2, 3), (2,)])
    yield "several parameters", "three-ranks", draw(rng, 2, shapes=[(1,), (2, 2), (2, 1, 2)])

    pair, three = [(1,), (2,)], [(1,), (2,), (1,)]
    for name, missing in {
        "frozen": [(0, 0), (1, 0), (2, 0)],
        "starts-late": [(0, 1)],
        "skips-a-step": [(1, 0)],
        "step-with-none": [(1, 0), (1, 1)],
    }.items():
        yield "missing gradients", name, draw(rng, 3, shapes=pair, missing=missing)

    overrides: dict[str, Inputs] = {
        "nothing-of-its-own": {},
        "own-rate": {"lr": 0.3},
        "bias-not-decayed": {"weight_decay": 0},
        "rate-of-zero": {"lr": 0},
    }
    for name, own in overrides.items():
        groups = [{"params": [0]}, {"params": [1]} | own]
        yield "parameter groups", name, draw(rng, 2, shapes=pair, groups=groups)
    groups = [{"params": [2, 0], "lr": 0.2, "weight_decay": 1}, {"params": [1]}]
    yield "parameter groups", "first-overrides", draw(rng, 2, PLAIN, three, groups=groups)

    yield "changing rates", "falling", draw(rng, 3, schedule=[1, 0.5, 0.2])
    yield "changing rates", "warm-up", draw(rng, 3, schedule=[0, 0.5, 1])
    falling = draw(rng, 2, shapes=three, groups=groups, schedule=[1, 0.4])
    yield "changing rates", "falling-in-groups", falling

    yield "defaults", "default-rate", draw(rng, 6, without(DECAYING, "lr"))
    yield "defaults", "default-decay", draw(rng, 3, without(PLAIN, "weight_decay") | {"lr": 0.5})
    fading = [[[3.0]], *[[[0.0]]] * 15]
    yield (
        "defaults",
        "default-betas",
        written([[-1]], fading, without(PLAIN, "betas") | {"lr": 0.05}),
    )
    tiny = [[[2e-8, -1e-8]], [[1e-8, 3e-8]]]
    yield "defaults", "default-eps", written([[1, 2]], tiny, without(UNCORRECTED, "eps"))
    yield "defaults", "all-defaults", draw(rng, 3, {})

    yield "epsilon", "large-eps", draw(rng, 2, UNCORRECTED | {"eps": 0.5})
    small = [[[1e-4, -3e-5]], [[2e-4, 1e-5]]]
    yield "epsilon", "small-gradients", written([[1, 2]], small, UNCORRECTED)

    yield "mixed", "bowl", draw(rng, 6, curvature=[np.array([0.5, 2])])
    for _ in range(4):
        yield "mixed", "mixed", mixed(rng)
    yield from magnitudes()
    # Both corrections still change at step 1,050, and the rate rises so that the last steps show
    # it. The betas are exact in float32.
    lasting = PLAIN | {"lr": 0.01, "betas": (1 - 2**-8, 1 - 2**-10), "weight_decay": 0.1}
    grads = rng.uniform(0.5, 2, (21, 1, 1)).round(1).tolist()
    long = written([[-1]], grads, lasting, schedule=[0.005] * 20 + [1], repeats=50)
    yield "mixed", "a-thousand-steps", long


def magnitudes() -> Iterator[Case]:
    sizes = np.array([4e-20, *decades(-12, 6), 4e10, 4e20, 4e40, 4e99])
    sizes[::2] *= -1
    zeros, signs, grads = np.zeros_like(sizes), np.sign(sizes), [[sizes], [sizes / 2]]
    yield "magnitudes", "gradients", written([zeros], grads, UNCORRECTED)
    yield "magnitudes", "tiny-eps", written([zeros], grads, PLAIN | {"eps": 1e-30})
    yield "magnitudes", "params", written([sizes], [[-signs]], DECAYING)
    huge = PLAIN | {"lr": 4e5, "weight_decay": 1e-6}
    yield "magnitudes", "huge-rate", written([[1]], [[[-2]], [[-1]]], huge)
    slow = PLAIN | {"lr": 1e-6, "weight_decay": 4e5}
    yield "magnitudes", "tiny-rate", written([[1]], [[[-2]], [[-1]]], slow)


def mixed(rng: Generator) -> Inputs:
    steps, count = rng.integers(3, 6), rng.integers(3, 5)
    shapes = [tuple(rng.integers(1, 3, size=rng.integers(1, 4))) for _ in range(count)]
    lr, own_lr, beta1, beta2 = rng.uniform([0.03, 0.03, 0.3, 0.5], [0.15, 0.15, 0.8, 0.85]).round(3)
    decay, own_decay = rng.uniform(0.1, 1, 2).round(3)
    first, second, *rest = rng.permutation(count).tolist()
    groups = [
        {"params": [first], "lr": own_lr},
        {"params": rest},
        {"params": [second], "weight_decay": own_decay},
    ]
    settings = {"lr": lr, "betas": (beta1, beta2), "weight_decay": decay}
    missing = [(int(rng.integers(steps)), int(rng.integers(count))) for _ in range(2)]
    schedule = rng.uniform(0.2, 1, steps).round(2).tolist()
    return draw(rng, int(steps), settings, shapes, missing, groups=groups, schedule=schedule)


def fresh(rng: Generator) -> Iterator[Case]:
    for _ in range(3):
        yield "mixed", "fresh-mixed", mixed(rng)
    slow = DECAYING | {"lr": 0.01, "betas": (0.9, 0.98)}
    yield "mixed", "long-run", draw(rng, int(rng.integers(130, 150)), slow)
    yield "mixed", "large", draw(rng, 2, shapes=[(33, 35), *[(2,)] * 11])
