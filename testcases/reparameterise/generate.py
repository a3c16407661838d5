"""Inputs for the reparameterisation trick. They are few, since each is called many times."""

from collections.abc import Iterator

from numpy.random import Generator

from grader.generating import Case, Inputs, decades, naming, signed

written = naming("mu", "logvar")


def draw(rng: Generator, N: int, D: int, digits: int = 1, least_logvar: float = 0.3) -> Inputs:
    """Most cases keep logvar positive, so that code which takes its root reaches the check."""
    mu, logvar = 3 * signed(rng, N, D), rng.uniform(least_logvar, 3, (N, D))
    return written(mu.round(digits), logvar.round(digits))


def stored(rng: Generator) -> Iterator[Case]:
    example = written([[1, -2, 0], [5, 0, 3]], [[0, 2, -2], [0, 0, 4]])
    yield "examples", "example-1", example | {"dout": [[1, 1, 1], [1, 1, 1]]}

    yield "narrow and wide", "standard", written([[0, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 0]])
    yield "narrow and wide", "narrow", written([[1, -3, 40], [2, 0, -7]], [[-4, -10, -7]] * 2)
    yield "narrow and wide", "wide", written([[1, -3, 40], [2, 0, -7]], [[4, 10, 7]] * 2)

    yield "independent noise", "one-row", draw(rng, 1, 7)
    yield "independent noise", "one-column", draw(rng, 7, 1)
    yield "independent noise", "square", draw(rng, 3, 3)
    yield "independent noise", "many-entries", draw(rng, 10, 10)

    means = [[*decades(-3, 1), 100], [-100, *decades(-3, 1, -4)]]
    yield "mixed", "every-size", written(means, [[-10, -9, -8, -6, 0.01, 9]] * 2)


def fresh(rng: Generator) -> Iterator[Case]:
    yield "mixed", "fresh", draw(rng, int(rng.integers(2, 5)), int(rng.integers(5, 9)), 6, -3)
    yield "mixed", "large", draw(rng, int(rng.integers(26, 34)), int(rng.integers(18, 24)), 6)
