"""Inputs for Cox Partial Likelihood. The judge draws `dout` where a case has none."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.drawing import fresh_from_types, from_types
from grader.generating import Case, Inputs


def written(risk: object, time: object, event: object) -> Inputs:
    return {"risk": risk, "time": time, "event": np.array(event, dtype=bool)}


def in_whole_days(rng: Generator, N: int, days: int) -> Inputs:
    """Many times are tied, and about a third of the subjects are censored."""
    event = rng.permutation(N) % 3 > 0
    return written(rng.uniform(-2, 2, N).round(1), 1 + rng.integers(days, size=N), event)


def stored(rng: Generator) -> Iterator[Case]:
    yield "examples", "example-1", written([1, 0, 0], [2, 5, 3], [1, 1, 0]) | {"dout": 1}
    yield "examples", "example-2", written([0, 0, 0, 0], [4, 1, 4, 4], [1, 0, 1, 0])

    yield "risk sets", "rising-times", written([0.5, -1, 2], [1, 2, 3], [1, 1, 1])
    yield "risk sets", "shuffled-times", written([0.5, -1, 2, 1], [2.5, 9, 2.4, 4], [1, 1, 1, 1])
    yield "risk sets", "low-risks", written([-10, -10, -9.5], [3, 1, 2], [1, 0, 1])
    yield "risk sets", "high-risks", written([10, 8, 9], [3, 1, 2], [1, 1, 1])

    yield "censoring", "no-events", written([0.5, -1, 2], [1, 3, 2], [0, 0, 0])
    yield "censoring", "first-censored", written([2, -1, 0.5], [1, 3, 2], [0, 1, 1])
    yield "censoring", "last-censored", written([2, -1, 0.5], [1, 3, 2], [1, 0, 1])
    yield "censoring", "one-event", written([1, -0.5, 0.3, 2], [4, 2, 1, 3], [0, 1, 0, 0])

    yield "tied times", "all-equal", written([1, -1, 0.5], [2, 2, 2], [1, 1, 1])
    yield "tied times", "event-and-censored", written([1, -1, 0.5], [2, 2, 2], [0, 1, 0])
    for N in (5, 7, 9):
        yield "tied times", "whole-days", in_whole_days(rng, N, 3)
    yield from from_types(rng)


def fresh(rng: Generator) -> Iterator[Case]:
    yield from fresh_from_types(rng)
    for N, days in [(12, 4), (120, 30)]:
        yield "random", "many-ties", in_whole_days(rng, N, days)
