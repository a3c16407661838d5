"""Inputs for Speculative Decoding, chosen so that each mistake moves some chance by a lot."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from grader.generating import Case, Inputs, naming

written = naming("target_probs", "draft_probs", "draft_tokens")

Rows = list[list[float]]

# For each group, cases as (name, target_probs, draft_probs, draft_tokens).
WRITTEN: dict[str, list[tuple[str, Rows, Rows, list[int]]]] = {
    "examples": [
        ("example-1", [[0.2, 0.5, 0.3], [0.1, 0, 0.9]], [[0.6, 0.2, 0.2]], [0]),
        ("example-2", [[0.1, 0.9], [0.4, 0.6], [0, 1]], [[0.5, 0.5], [0.8, 0.2]], [1, 0]),
    ],
    "acceptance": [
        ("seldom", [[0.02, 0.58, 0.4], [0.5, 0.5, 0]], [[0.2, 0.2, 0.6]], [0]),
        ("mostly", [[0.5, 0.08, 0.42], [0, 0.5, 0.5]], [[0.9, 0.1, 0]], [1]),
    ],
    "replacement": [
        ("never-accepted", [[0.6, 0, 0.2, 0.2], [1, 0, 0, 0]], [[0.7, 0.3, 0, 0]], [1]),
        ("uneven-shortfall", [[0.45, 0.2, 0.3, 0.05], [0, 0, 1, 0]], [[0.42, 0, 0.33, 0.25]], [3]),
    ],
    "all accepted": [
        ("target-is-keener", [[0.7, 0.3, 0], [0, 0.6, 0.4]], [[0.2, 0.3, 0.5]], [0]),
        (
            "models-agree",
            [[0.5, 0.3, 0.2], [0.1, 0.9, 0], [0.4, 0, 0.6]],
            [[0.5, 0.3, 0.2], [0.1, 0.9, 0]],
            [2, 1],
        ),
        ("one-token", [[1], [1]], [[1]], [0]),
    ],
    "several drafts": [
        (
            "second-is-rejected",
            [[0.4, 0.3, 0.3], [0.5, 0.5, 0], [0, 0, 1], [1, 0, 0]],
            [[0.3, 0.4, 0.3], [0.2, 0.2, 0.6], [0.3, 0.3, 0.4]],
            [1, 2, 2],
        ),
        (
            "even-odds-each-time",
            [[0.4, 0.6], [0.6, 0.4]] * 2 + [[0.5, 0.5]],
            [[0.8, 0.2], [0.2, 0.8]] * 2,
            [0, 1, 0, 1],
        ),
    ],
    "mixed": [
        (
            "unlikely-draft",
            [[8e-7, 0.6, 0.3999992], [0, 0.5, 0.5]],
            [[1e-6, 0.9, 0.099999]],
            [0],
        ),
        (
            "small-shortfall",
            [[0.001, 0.401, 0.204, 0.394], [0, 0, 0, 1]],
            [[0.005, 0.4, 0.2, 0.395]],
            [0],
        ),
    ],
}


def stored(rng: Generator) -> Iterator[Case]:
    for group, cases in WRITTEN.items():
        for name, target, draft, tokens in cases:
            yield group, name, written(target, draft, tokens)
    # A number that is left over from a rejection is high, and so would favour the last tokens.
    target, draft = [[0.3, 0.3, 0.3, 0.1], [0.8, 0.05, 0.05, 0.1]], [[0.6, 0.15, 0.15, 0.1]]
    yield "many calls", "even-odds", written(target, draft, [0])
    yield "mixed", "close-field", close_field(200, 0.5)


def close_field(V: int, accepting: float) -> Inputs:
    """Each token is a little less likely than the one before, as a replacement and as a bonus."""
    field = np.linspace(1.1, 1, V)
    target = np.tile(field / field.sum(), (2, 1))
    drafted = target[0, 0] / accepting
    # The draft stakes the rest on one token, so that all the others fall short.
    return written(target, [[drafted, 1 - drafted, *np.zeros(V - 2)]], [0])


def draw(rng: Generator, K: int, V: int, accepting: float) -> Inputs:
    """The target is `accepting` times the draft, with the rest on two other tokens."""
    draft = rng.dirichlet(np.ones(V), K)
    target = np.vstack([accepting * draft, np.zeros(V)])
    tokens = draft.argmax(1)
    for row, token in zip(target, [*tokens, -1], strict=True):
        favoured = rng.choice(np.delete(np.arange(V), token), 2, replace=False)
        row[favoured] += (1 - row.sum()) * np.array([0.7, 0.3])
    return written(target, draft, tokens)


def fresh(rng: Generator) -> Iterator[Case]:
    yield "mixed", "long-draft", draw(rng, 9, 4, rng.uniform(0.75, 0.8))
    yield "mixed", "many-tokens", draw(rng, 2, 300, rng.uniform(0.4, 0.6))
    yield "many calls", "fresh-mixed", draw(rng, 3, 5, rng.uniform(0.55, 0.7))
    yield "mixed", "thousands-of-tokens", close_field(2200, rng.uniform(0.45, 0.55))
